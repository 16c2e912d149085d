//! Comparing the masked screen with what it should be.

use std::path::Path;
use std::time::Duration;

use oriel_playback::{
    Detail, Golden, GoldenMode, Masks, PictureOptions, Pictures, is_blank, screen_text, text_diff,
};
use oriel_render::CaptureOptions;
use oriel_screen::Snapshot;
use oriel_session::Session;
use oriel_vt::Transcript;

use crate::DriverOptions;
use crate::stillness::{Patience, Settled, come_to_rest, settle};

/// With nothing to compare with, only time tells that a screen is complete.
const STILL_FOR_UPDATE: Duration = Duration::from_millis(500);

/// One check of one session.
pub struct Check<'a> {
    pub session: &'a Session,
    pub masks: &'a Masks,
    pub options: &'a DriverOptions,
}

impl Check<'_> {
    /// Waits until the screen is that of the golden, or writes the golden. Gives what to tell the
    /// person.
    pub async fn golden(&self, path: &Path, detail: Detail) -> Result<Vec<String>, String> {
        let golden = Golden::new(path, self.options.how_to_update);
        golden.remove_evidence();
        // A golden is compared on other machines, which have other fonts.
        let capture = CaptureOptions { bundled_only: true, ..CaptureOptions::default() };
        let mut pictures =
            Pictures::new(self.session.palette().await, PictureOptions { capture, theme: None });
        let mut was_blank = false;
        let view = |screen: &Snapshot, history: &Transcript| {
            let screen = self.masks.apply(screen.clone(), Some(history));
            was_blank = is_blank(&screen);
            if golden.is_text() {
                return Ok(screen_text(&screen, detail).into_bytes());
            }
            pictures.png_without_boxes(&screen).map_err(|error| error.to_string())
        };

        let mut notes = Vec::new();
        if self.options.golden_mode == GoldenMode::Update {
            let patience = Patience { least_still: STILL_FOR_UPDATE, ..self.patience() };
            let actual = last_view(settle(self.session, patience, view, |_| true).await, &golden)?;
            golden.write(&actual).map_err(|error| error.to_string())?;
            notes.push(format!("wrote {}", path.display()));
        } else {
            let expected = golden.read().map_err(|error| error.to_string());
            if expected.is_err() {
                // The failure shows the screen, which the program may not have drawn yet.
                come_to_rest(self.session).await;
            }
            let expected = expected?;
            let agrees = |view: &View| view.as_ref().is_ok_and(|own| golden.agrees(&expected, own));
            let settled = settle(self.session, self.patience(), view, agrees).await;
            golden.compare(&last_view(settled, &golden)?).map_err(|error| error.to_string())?;
        }
        if was_blank {
            notes.push(format!("the screen of {} is blank", path.display()));
        }
        Ok(notes)
    }

    /// Waits until the screen has this text, and no other.
    pub async fn text(&self, expected: &str) -> Result<(), String> {
        let diff = |screen: &Snapshot, history: &Transcript| {
            text_diff(expected, &self.masks.apply(screen.clone(), Some(history)).text())
        };
        match settle(self.session, self.patience(), diff, String::is_empty).await {
            Settled::Right(_) => Ok(()),
            Settled::Wrong(diff) | Settled::Changing { after: diff, .. } => {
                Err(format!("the screen is different (- expected, + actual):\n{}", diff.trim_end()))
            }
        }
    }

    fn patience(&self) -> Patience {
        Patience { timeout: self.options.timeout, least_still: Duration::ZERO }
    }
}

/// What a golden would hold, or why the screen cannot be drawn.
type View = Result<Vec<u8>, String>;

fn last_view(settled: Settled<View>, golden: &Golden) -> View {
    let (before, after) = match settled {
        Settled::Right(view) | Settled::Wrong(view) => return view,
        Settled::Changing { before, after } => (before?, after?),
    };
    let mut problem = String::from("the screen keeps changing; mask the part that does");
    if golden.is_text() {
        let diff = text_diff(&String::from_utf8_lossy(&before), &String::from_utf8_lossy(&after));
        problem += &format!(". The last change was:\n{}", diff.trim_end());
    }
    Err(problem)
}
