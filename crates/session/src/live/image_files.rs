//! Putting images in place of the files and shared memory that kitty's graphics protocol names.
//!
//! The model is given the same command with the data in it, so that no recording, backup or mirror
//! needs the file. A request that we do not carry out is left as it is, and the emulator refuses it
//! with the same words whatever the reason.

use std::time::Duration;

use oriel_vt::FileRequest;

use super::state::State;

/// The most that is read for one piece of output.
const MAX_BYTES: u64 = 128 << 20;

impl State {
    /// Shows `output`, with data in place of the files that its `requests` name and may have.
    pub fn show_with_files(&mut self, now: Duration, output: &str, requests: &[FileRequest]) {
        // What comes first may hold the start of the command, which decides what may be read.
        let mut shown = requests.first().map_or(0, |request| request.range.start);
        self.show(now, &output[..shown]);
        let mut rest = String::new();
        if let Some(offered) = self.offered_files() {
            let mut room = MAX_BYTES;
            for request in requests {
                let Some(data) = offered.take(request, room) else { continue };
                room -= data.len() as u64;
                rest.push_str(&output[shown..request.range.start]);
                let is_image = request.push_with_data(data.into(), &mut rest);
                shown = if is_image { request.range.end } else { request.range.start };
            }
        }
        rest.push_str(&output[shown..]);
        self.show(now, &rest);
    }
}

/// On Windows we cannot tell what runs in a terminal, so no file is offered.
#[cfg(not(unix))]
enum OfferedFiles {}

#[cfg(not(unix))]
impl OfferedFiles {
    fn take(&self, _: &FileRequest, _: u64) -> Option<Vec<u8>> {
        match *self {}
    }
}

#[cfg(not(unix))]
impl State {
    fn offered_files(&self) -> Option<OfferedFiles> {
        None
    }
}
