//! What the host itself leaves in a keeper, pinned to [`SAVED_VERSION`].
//!
//! To write the golden again, run `ORIEL_BLESS=1 cargo test -p oriel-host saved_form`.

use std::path::Path;

use oriel_session::{Cursor, Origin, RELEASED_SAVED_VERSION, SAVED_VERSION};
use oriel_shapes::{Pin, Shapes};

use super::{exposure, notes, spawn, succession};

#[test]
fn no_shape_changes_without_a_new_version() {
    let mut shapes = Shapes::default();
    shapes.use_sample(&serde_json::Value::Null);
    shapes.walk::<spawn::Label>();
    shapes.walk::<notes::Note>();
    shapes.walk::<exposure::Reach>();
    shapes.walk::<succession::Note>();
    // The session's own test pins these.
    let mut of_session = Shapes::default();
    of_session.walk::<(Origin, Cursor)>();
    shapes.leave_out(&of_session);
    let pin = Pin {
        golden: &Path::new(env!("CARGO_MANIFEST_DIR")).join("saved_form.txt"),
        version: SAVED_VERSION,
        released: RELEASED_SAVED_VERSION,
        how_to_raise: "raise `SAVED_VERSION`, and go on reading the version before",
    };
    pin.check(&format!("version {SAVED_VERSION}\n\n{shapes}"));
}
