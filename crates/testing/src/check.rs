//! Comparing the masked screen with what it should be.

use std::path::Path;

use oriel_playback::{
    Actual, Detail, Golden, GoldenMode, Masks, PictureOptions, Pictures, is_blank, screen_text,
    text_diff,
};
use oriel_render::CaptureOptions;
use oriel_screen::Snapshot;
use oriel_session::Session;
use oriel_vt::Transcript;

use crate::DriverOptions;
use crate::stillness::{Settled, Verdict, come_to_rest, settle};

/// One check of one session.
pub struct Check<'a> {
    pub session: &'a Session,
    pub masks: &'a Masks,
    pub options: &'a DriverOptions,
    /// A wait has found its text since the last input, so the script has said what must be there.
    pub follows_wait: bool,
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
            let bytes = if golden.is_text() {
                screen_text(&screen, detail).into_bytes()
            } else {
                let png = pictures.png(&screen).map_err(|error| error.to_string())?;
                pictures.require_no_boxes().map_err(|error| error.to_string())?;
                png
            };
            Ok(Actual { bytes, is_of_blank_screen: was_blank })
        };

        let timeout = self.options.timeout;
        let mut notes = Vec::new();
        if self.options.golden_mode == GoldenMode::Update {
            let judge = |view: &View| match view {
                Ok(actual) if !golden.can_become(actual) => Verdict::Wrong,
                _ => Verdict::Unproven,
            };
            let settled = settle(self.session, timeout, view, judge).await;
            if matches!(settled, Settled::AtWork(_)) && !self.follows_wait {
                return Err(format!(
                    "{} was not written, because the program is still at work after {} s. Put a \
                     `wait` for its last output before this check",
                    path.display(),
                    timeout.as_secs_f64()
                ));
            }
            golden.write(&last_view(settled, &golden)?).map_err(|error| error.to_string())?;
            notes.push(format!("wrote {}", path.display()));
        } else {
            let expected = golden.read().map_err(|error| error.to_string());
            if expected.is_err() {
                // The failure shows the screen, which the program may not have drawn yet.
                come_to_rest(self.session).await;
            }
            let expected = expected?;
            let agrees =
                |view: &View| view.as_ref().is_ok_and(|own| golden.agrees(&expected, &own.bytes));
            let settled = settle(self.session, timeout, view, agrees).await;
            golden
                .compare(&last_view(settled, &golden)?.bytes)
                .map_err(|error| error.to_string())?;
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
        match settle(self.session, self.options.timeout, diff, String::is_empty).await {
            Settled::Right(_) => Ok(()),
            Settled::Wrong(diff)
            | Settled::AtWork(diff)
            | Settled::Changing { after: diff, .. } => {
                Err(format!("the screen is different (- expected, + actual):\n{}", diff.trim_end()))
            }
        }
    }
}

/// What a golden would hold, or why the screen cannot be drawn.
type View = Result<Actual, String>;

fn last_view(settled: Settled<View>, golden: &Golden) -> View {
    let (before, after) = match settled {
        Settled::Right(view) | Settled::Wrong(view) | Settled::AtWork(view) => return view,
        Settled::Changing { before, after } => (before?.bytes, after?.bytes),
    };
    let mut problem = String::from("the screen keeps changing; mask the part that does");
    if golden.is_text() {
        let diff = text_diff(&String::from_utf8_lossy(&before), &String::from_utf8_lossy(&after));
        problem += &format!(". The last change was:\n{}", diff.trim_end());
    }
    Err(problem)
}
