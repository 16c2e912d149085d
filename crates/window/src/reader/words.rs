//! Words for what the window shows by a mark, a colour or a picture.

use oriel_protocol::Checkout;
use oriel_screen::{CellRect, Placement, Snapshot};

use crate::tree::{Node, Role};
use crate::ui::{Badge, Session, Ui};

/// A session's name. The dots that part its words on the screen would be spoken.
pub fn name(session: &Session) -> String {
    plain(&session.full_title())
}

/// A session's status and what it says. Empty if it is at rest.
pub fn status(session: &Session) -> String {
    if matches!(session.badge(), Badge::Idle | Badge::Interactive) {
        return String::new();
    }
    let status = session.status_text();
    match session.message().filter(|message| *message != status) {
        Some(message) => format!("{status}: {message}"),
        None => status,
    }
}

/// All that a row of the sidebar shows besides the name.
pub fn details(ui: &Ui, session: &Session) -> String {
    let checkout = session.info.checkout.as_ref();
    list([
        status(session).as_str(),
        checkout.map_or("", Checkout::repository_name),
        checkout.and_then(Checkout::head_name).unwrap_or_default(),
        &ui.whereabouts(session),
        if session.info.shared { "shared with agents" } else { "" },
    ])
}

/// What is written on a node, other than its label.
pub fn written_on(node: &Node) -> String {
    let texts = node.children().filter(|child| matches!(child.role, Role::Text(_)));
    let is_new = |text: &&Node| {
        !text.label.starts_with(&node.label) && text.label.contains(char::is_alphanumeric)
    };
    // A dialog's texts are the lines of a paragraph.
    let between = if node.role == Role::Dialog { " " } else { ", " };
    Vec::from_iter(texts.filter(is_new).map(|text| plain(&text.label))).join(between)
}

/// Text without the marks that decorate the chrome.
pub fn plain(text: &str) -> String {
    text.replace(" · ", ", ").replace(['●', '○', '◆', '▏'], "").trim().into()
}

/// The parts that are not empty, with commas.
pub fn list<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(", ")
}

/// Each image in view, with all the cells that its pieces cover.
pub fn images(screen: &Snapshot) -> Vec<(String, CellRect)> {
    let mut wholes: Vec<(&Placement, CellRect)> = Vec::new();
    for piece in &screen.images {
        match wholes.iter_mut().find(|(first, _)| first.id == piece.id) {
            Some((_, cells)) => *cells = cells.union(piece.cells),
            None => wholes.push((piece, piece.cells)),
        }
    }
    let named = |(first, cells): (&Placement, CellRect)| {
        let size = first.image.sent_size();
        let what = if first.image.bitmap().is_damaged() { "damaged image" } else { "image" };
        (format!("{what}, {} by {} pixels", size.width, size.height), cells)
    };
    wholes.into_iter().map(named).collect()
}
