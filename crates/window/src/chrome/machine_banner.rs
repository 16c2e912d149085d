//! The banner over a pane of another machine: that its link is down, or how far an upload has come.

use oriel_protocol::viewer::{SessionInfo, UploadProgress};
use oriel_render::{Rect, Rgba};
use oriel_screen::Rgb;

use super::overlay::wrap;
use super::{Builder, trim};
use crate::geometry::PaneArea;
use crate::tree::{Node, Role};

impl Builder<'_> {
    pub(super) fn machine_banner(&mut self, area: &PaneArea, info: &SessionInfo) {
        let Some(machine) = info.id.machine else { return };
        let colors = self.colors;
        if let Some(reason) = &info.link_down {
            // The screen may be out of date.
            self.rect(area.body, Rgba::new(colors.background, 0.55));
            let text = format!(
                "The link to {machine} is down: {reason}. This pane takes no input; its session runs on."
            );
            self.banner(area, &text, &text, colors.warning);
        } else if let Some(UploadProgress { files, sent, total }) = info.upload {
            let what = if files == 1 { "a file".into() } else { format!("{files} files") };
            let [sent, total] = [sent, total].map(|bytes| bytes as f64 / 1e6);
            let text = format!(
                "Uploading {what} to {machine}: {sent:.1} of {total:.1} MB. Ctrl+C cancels."
            );
            // A screen reader announces each new label, so this one has no figures.
            let label = format!("Uploading to {machine}. Ctrl+C cancels.");
            self.banner(area, &text, &label, colors.accent);
        }
    }

    /// It lies at the edge that is further from the newest text.
    fn banner(&mut self, area: &PaneArea, text: &str, label: &str, color: Rgb) {
        let body = area.body;
        let margin = self.px(8);
        let lines = wrap(text, ((body.width as i32 - 2 * margin) / self.cols(1)).max(1) as usize);
        let row = self.ui.view.measures.cell.height;
        let height = (row * lines.len() as u32 + margin as u32).min(body.height);
        let is_newest_low = self.ui.panes.get(&area.session).is_some_and(|pane| {
            !pane.scrolled && pane.screen.cursor.row > pane.screen.size.rows / 2
        });
        let y = if is_newest_low { body.y } else { body.bottom() - height as i32 };
        let banner = Rect { y, height, ..body };
        self.node(Node::new(Role::Message, label, banner), |inner| {
            inner.rect(banner, color);
            for (index, line) in (0..).zip(&lines) {
                let y = banner.y + margin / 2 + index * row as i32;
                let place = trim(Rect { y, height: row, ..banner }, margin, margin);
                inner.text(place, line, inner.colors.background);
            }
        });
    }
}
