//! Images that become part of the cells which they cover: sixel, and iTerm2's `OSC 1337`.

use bytes::Bytes;
use oriel_screen::{ImageStrip, PixelRect, PixelSize};

use super::{Emulator, Laying, Upload};
use crate::emulator::Mode;
use crate::image::{
    Anchor, COLOR_REGISTERS, Checked, Layout, MAX_CELLS, MAX_SIDE, Payload, Refusal, Sixel,
    StoredPlacement,
};
use crate::parser::Csi;

/// The largest square that an image may be.
const MAX_SQUARE: usize = 5792;

impl Emulator {
    /// Shows an image at the cursor.
    fn show_inline(&mut self, image: Checked, layout: Layout, erases: bool, moves_cursor: bool) {
        let laying = Laying { is_inline: true, erases, is_opaque: image.is_opaque, moves_cursor };
        let image = self.add_image(image, 0, 0);
        let placement = StoredPlacement { image, id: 0, anchor: Anchor::Strips, layout, z: 0 };
        let serial = self.add_placement(placement);
        self.lay(serial, laying);
        self.image_stored(image);
    }

    /// The cursor ends in the image's last row and first column, as on a VT340.
    pub fn show_sixel(&mut self, body: &str) {
        if !self.shows_images() {
            return;
        }
        let Ok(Sixel { image, aspect, is_transparent, last_band }) = Sixel::check(body) else {
            return;
        };
        let cell = self.cell_size();
        let PixelSize { width, height } = image.size;
        let source = image.size.into();
        let layout = Layout::stretched(source, Some(width), Some(height * aspect), (0, 0), cell);
        let erases = !is_transparent || image.is_opaque;
        if self.modes.contains(Mode::SIXEL_DISPLAY) {
            let cursor = self.cursor.clone();
            self.cursor.row = 0;
            self.cursor.col = 0;
            self.show_inline(image, layout, erases, false);
            self.cursor = cursor;
            return;
        }
        self.show_inline(image, layout, erases, true);
        self.cursor.pending_wrap = false;
        let last_row = (last_band.min(MAX_SIDE) * aspect / cell.height).min(MAX_CELLS);
        for _ in u32::from(layout.rows)..=last_row {
            self.index();
        }
        if self.modes.contains(Mode::SIXEL_CURSOR_RIGHT) {
            self.skip_columns(layout.cols);
        } else if self.modes.contains(Mode::SIXEL_CURSOR_BELOW) {
            self.leave_image();
        }
    }

    /// If the cursor is on an inline image, takes it to the start of the next row. A shell's prompt
    /// would otherwise overwrite the last row of a sixel image.
    pub fn leave_image(&mut self) {
        let col = self.cursor.col as u32;
        let is_under_cursor = |strip: &ImageStrip| {
            strip.is_inline && (strip.col..strip.col + u32::from(strip.part.cols)).contains(&col)
        };
        if self.line().strips().iter().any(is_under_cursor) {
            self.index();
            self.carriage_return();
        }
    }

    /// XTSMGRAPHICS. Nothing can be changed, so a request to is told what holds.
    pub fn report_graphics(&mut self, csi: &Csi) {
        const READ_MAXIMUM: usize = 4;
        let (height, width) = self.pixels();
        let item = csi.get(0);
        let answer = match (item, csi.get(1)) {
            (0 | 3.., _) => "1;0".into(),
            (_, 0 | 5..) => "2;0".into(),
            (1, _) => format!("0;{COLOR_REGISTERS}"),
            (2, READ_MAXIMUM) => format!("0;{MAX_SQUARE};{MAX_SQUARE}"),
            (2, _) => format!("0;{};{}", width.min(MAX_SQUARE), height.min(MAX_SQUARE)),
        };
        self.outbox.reply(format_args!("\x1b[?{item};{answer}S"));
    }

    /// `OSC 1337`. Of all that it can do in iTerm2, this has only images.
    pub fn iterm_command(&mut self, body: &str, end: &str) {
        let (name, value) = body.split_once('=').unwrap_or((body, ""));
        let is_ours = |upload: &mut Upload| upload.keys.is_none();
        match name {
            "ReportCellSize" => {
                let (width, height) = self.options.cell_pixels;
                let size = format_args!("{height}.0;{width}.0;1.0");
                self.outbox.reply(format_args!("\x1b]1337;ReportCellSize={size}{end}"));
            }
            "File" => {
                let (arguments, data) = value.split_once(':').unwrap_or((value, ""));
                self.show_file(arguments, Payload::default().finish(data));
            }
            "MultipartFile" => {
                let payload = Payload::default();
                self.images.upload = Some(Upload { arguments: value.into(), keys: None, payload });
            }
            "FilePart" => {
                if let Some(Upload { keys: None, payload, .. }) = &mut self.images.upload {
                    payload.push(value);
                }
            }
            "FileEnd" => {
                if let Some(upload) = self.images.upload.take_if(is_ours) {
                    self.show_file(&upload.arguments, upload.payload.finish(""));
                }
            }
            _ => {}
        }
    }

    /// A file that is not `inline` is meant to be saved, which we never do.
    fn show_file(&mut self, arguments: &str, data: Result<Bytes, Refusal>) {
        let argument = |name: &str| {
            arguments.split(';').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
        };
        if argument("inline") != Some("1") || !self.shows_images() {
            return;
        }
        let Ok(image) = data.and_then(Checked::file) else { return };
        let cell = self.cell_size();
        let source: PixelRect = image.size.into();
        let room = (self.right_edge() - self.cursor.col) as u32 * cell.width;
        let mut width = argument("width").and_then(|it| pixels(it, cell.width, self.cols));
        let height = argument("height").and_then(|it| pixels(it, cell.height, self.rows));
        if width.is_none() && height.is_none() {
            width = Some(source.width.min(room));
        }
        let layout = match argument("preserveAspectRatio") {
            Some("0") => {
                let height = height.or(argument("width").and(Some(source.height)));
                Layout::stretched(source, width.or(Some(source.width)), height, (0, 0), cell)
            }
            _ if width.and(height).is_some() => {
                Layout::stretched(source, width, height, (0, 0), cell).fitted()
            }
            _ => Layout::stretched(source, width, height, (0, 0), cell),
        };
        let moves_cursor = argument("doNotMoveCursor") != Some("1");
        self.show_inline(image, layout, true, moves_cursor);
        if moves_cursor {
            self.skip_columns(layout.cols);
        }
    }
}

/// A length in cells, in pixels (`px`) or in percent of the screen's `cells`. `None` for `auto`.
fn pixels(length: &str, cell: u32, cells: usize) -> Option<u32> {
    let number = |text: &str| text.parse::<u32>().ok().filter(|&number| number > 0);
    if let Some(pixels) = length.strip_suffix("px") {
        number(pixels)
    } else if let Some(percent) = length.strip_suffix('%') {
        Some((cells as u32 * cell).saturating_mul(number(percent)?) / 100)
    } else {
        Some(number(length)?.saturating_mul(cell))
    }
}
