//! The reader's updates go through AccessKit's own translation to AT-SPI, whose events are checked.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use accesskit::{ActionHandler, ActionRequest, TreeId};
use accesskit_atspi_common::{
    Adapter, AdapterCallback, AppContext, Event, FullNodeId, InterfaceSet, ObjectEvent,
    PlatformNode, Role, WindowBounds,
};
use oriel_config::appearance::Action as Key;
use oriel_protocol::layout::{Axis, Place};
use oriel_protocol::viewer::{SessionInfo, ToViewer};
use oriel_protocol::{Status, WaitKind};
use oriel_screen::{
    Attrs, Bitmap, Fit, Image, PixelSize, Placement, Position, Row, Snapshot, Style,
};

use super::*;
use crate::ui::tests::test_window::{TestWindow, info};

#[derive(Clone, Default)]
struct Mailbox {
    events: Arc<Mutex<Vec<(FullNodeId, ObjectEvent)>>>,
    requests: Arc<Mutex<Vec<ActionRequest>>>,
}

impl AdapterCallback for Mailbox {
    fn register_interfaces(&self, _: &Adapter, _: FullNodeId, _: InterfaceSet) {}

    fn unregister_interfaces(&self, _: &Adapter, _: FullNodeId, _: InterfaceSet) {}

    fn emit_event(&self, _: &Adapter, event: Event) {
        if let Event::Object { target: accesskit_atspi_common::NodeIdOrRoot::Node(id), event } =
            event
        {
            self.events.lock().unwrap().push((id, event));
        }
    }
}

impl ActionHandler for Mailbox {
    fn do_action(&mut self, request: ActionRequest) {
        assert_eq!(request.target_tree, TreeId::ROOT);
        self.requests.lock().unwrap().push(request);
    }
}

/// A window with a reader that listens to it.
struct Listener {
    window: TestWindow,
    reader: Reader,
    adapter: Adapter,
    mailbox: Mailbox,
    _context: Arc<std::sync::RwLock<AppContext>>,
}

/// A screen of 20 columns, whose top line has this number, with the cursor at the end.
fn screen(top: u64, lines: &[&str]) -> Snapshot {
    let mut screen = crate::text::screen(20, lines);
    screen.top = Position::start_of(top);
    screen.cursor.row = screen.size.rows - 1;
    screen.cursor.col = screen.rows.last().unwrap().width() as u16;
    screen
}

impl Listener {
    fn new(first: Snapshot) -> Self {
        let mut window = TestWindow::new();
        window.show(1, |screen| *screen = first);
        let mut reader = Reader::default();
        let mailbox = Mailbox::default();
        let context = AppContext::new(None);
        let tree = reader.follow(&window.ui).pop().unwrap();
        let bounds = WindowBounds::default();
        let adapter = Adapter::new(&context, mailbox.clone(), tree, true, bounds, mailbox.clone());
        Self { window, reader, adapter, mailbox, _context: context }
    }

    /// Lets so many milliseconds pass, and returns the text that is inserted or announced by then.
    fn hear(&mut self, milliseconds: u64) -> Vec<String> {
        self.mailbox.events.lock().unwrap().clear();
        for request in std::mem::take(&mut *self.mailbox.requests.lock().unwrap()) {
            self.window.ui.assisted(self.reader.interpret(&request).unwrap());
        }
        for wait in [0, milliseconds] {
            self.window.ui.advance(self.window.ui.now + Duration::from_millis(wait));
            self.window.settle();
            self.reader.window_changed();
            for update in self.reader.follow(&self.window.ui) {
                self.adapter.update(update);
            }
        }
        let spoken = |(_, event): &(_, ObjectEvent)| match event {
            ObjectEvent::TextInserted { content, .. } => Some(content.clone()),
            ObjectEvent::Announcement(words, _) => Some(words.clone()),
            _ => None,
        };
        self.mailbox.events.lock().unwrap().iter().filter_map(spoken).collect()
    }

    fn show(&mut self, next: Snapshot, milliseconds: u64) -> Vec<String> {
        self.window.show(1, |screen| *screen = next);
        self.hear(milliseconds)
    }

    fn nodes(&self) -> Vec<PlatformNode> {
        let mut nodes = Vec::new();
        let mut ids = vec![self.adapter.root_id()];
        while let Some(id) = ids.pop() {
            let node = self.adapter.platform_node(id);
            ids.extend(node.map_children::<Vec<_>, _>(|child| child).unwrap().into_iter().rev());
            nodes.push(node);
        }
        nodes
    }

    fn named(&self, name: &str) -> PlatformNode {
        self.nodes().into_iter().find(|node| node.name().unwrap() == name).expect(name)
    }

    fn focus(&self) -> PlatformNode {
        let is_focused =
            |node: &PlatformNode| node.state().contains(accesskit_atspi_common::State::Focused);
        self.nodes().into_iter().find(is_focused).unwrap()
    }

    fn text(&self) -> String {
        self.focus().text(0, -1).unwrap()
    }

    fn set_status(&mut self, id: u64, kind: Option<WaitKind>, message: Option<&str>) {
        let status = if kind.is_some() { Status::AwaitingInput } else { Status::Running };
        let message = message.map(Into::into);
        self.window.ui.receive(ToViewer::Session(SessionInfo {
            status,
            kind,
            message,
            ..info(id)
        }));
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn a_scroll_tells_only_the_new_lines_even_if_they_are_like_the_old() {
    let mut listener = Listener::new(screen(0, &["$ date", "noon", "$ ls"]));
    assert_eq!(listener.show(screen(2, &["$ ls", "file", "$ "]), 200), ["\nfile\n$ "]);
    assert_eq!(listener.focus().caret_offset().unwrap(), 12);
    assert_eq!(listener.show(screen(4, &["$ ls", "file", "$ "]), 200), ["ls\nfile\n$ "]);
}

#[test]
fn a_pager_tells_the_line_that_came_and_the_shell_is_not_read_again_after_it() {
    let paged = |lines| {
        let mut screen = screen(0, lines);
        screen.modes.alternate_screen = true;
        screen
    };
    let mut listener = Listener::new(screen(0, &["earlier", "$ less"]));
    assert_eq!(listener.show(paged(&["one", "two", "six", ":"]), 200), ["one\ntwo\nsix\n:"]);
    assert_eq!(listener.show(paged(&["two", "six", "last", ":"]), 200), ["last\n"]);
    assert_eq!(listener.show(paged(&["one", "two", "six", ":"]), 200), ["one\n"]);
    assert_eq!(listener.show(screen(0, &["earlier", "$ less", "$ "]), 200), ["\n$ "]);
}

#[test]
fn an_echo_is_told_at_once_and_a_spinner_seldom() {
    let mut listener = Listener::new(screen(0, &["$ "]));
    listener.hear(1);
    listener.window.keys("x");
    assert_eq!(listener.show(screen(0, &["$ x"]), 0), ["x"]);
    let turns = (0..60).flat_map(|turn| listener.show(screen(0, &[&format!("{turn}%")]), 100));
    assert_eq!(turns.collect::<Vec<_>>(), ["49%"]);
    assert_eq!(listener.hear(100), ["5"]);
    assert_eq!(listener.reader.due(&listener.window.ui), None);
}

#[test]
fn slow_progress_is_told_seldom_too() {
    let mut listener = Listener::new(screen(0, &["$ "]));
    let mut step = |n| listener.show(screen(0, &[&format!("{n}%")]), 1000).len();
    assert_eq!(Vec::from_iter((1..=8).map(&mut step)), [1, 1, 0, 0, 0, 0, 1, 0]);
    assert_eq!(listener.hear(500), ["8"]);
}

#[test]
fn a_line_that_is_taller_than_the_screen_is_said_to_be_cut() {
    let mut listener = Listener::new(screen(0, &["$ cat", ""]));
    let rest = Snapshot { top: Position { line: 1, col: 400 }, ..screen(1, &["end", "$ "]) };
    assert_eq!(listener.show(rest, 200)[0], "The start of a line went by");
}

#[test]
fn of_a_flood_only_the_end_is_told_but_slow_output_is_told_whole() {
    let mut listener = Listener::new(screen(0, &["$ make", ""]));
    let at = |top: u64| screen(top, &[&format!("line {top}"), ""]);
    let heard: Vec<_> = (1..=100).flat_map(|frame| listener.show(at(frame * 500), 50)).collect();
    assert_eq!(heard, ["Output is coming too fast. It is read when it pauses."]);
    assert_eq!(listener.hear(500), ["49999 lines went by", "line 50000\n"]);
    for top in 50_001..50_200 {
        assert_eq!(listener.show(at(top), 250), [format!("line {top}\n")]);
    }
}

#[test]
fn the_lines_that_went_by_are_counted_alike_before_and_after_the_echo_of_enter() {
    for before in [&["$ seq 9"][..], &["$ seq 9", ""]] {
        let mut listener = Listener::new(screen(0, before));
        assert_eq!(listener.show(screen(9, &["9", "$ "]), 200)[0], "8 lines went by");
    }
}

#[test]
fn a_password_has_a_field_of_its_own_and_concealed_text_is_blank() {
    let mut listener = Listener::new(screen(0, &["Password: "]));
    listener.set_status(1, Some(WaitKind::Password), None);
    assert_eq!(listener.hear(0), NOTHING);
    assert_eq!(listener.focus().role().unwrap(), Role::PasswordText);
    listener.show(screen(0, &["Password: **"]), 200);
    assert_eq!(listener.focus().name().unwrap(), "Password:");
    listener.show(screen(0, &["Password: **", "Too short", "Again: "]), 0);
    assert_eq!(listener.focus().role().unwrap(), Role::Terminal);
    assert_eq!(listener.hear(200), ["\nToo short\nAgain: "]);
    assert_eq!(listener.focus().name().unwrap(), "Again:");

    listener.set_status(1, None, None);
    let mut row = Row::default();
    row.push("secret", Fit::Narrow, Style { attrs: Attrs::HIDDEN, ..Style::default() }, None);
    row.push("plain", Fit::Narrow, Style::default(), None);
    listener.show(Snapshot { rows: vec![row.into()], ..screen(9, &[""]) }, 200);
    assert_eq!(listener.text(), "      plain");
}

#[test]
fn an_image_is_named_once_however_many_pieces_it_has() {
    let mut listener = Listener::new(screen(0, &["$ plot"]));
    let bitmap = Bitmap::new(PixelSize { width: 4, height: 2 }, vec![0; 32]).unwrap();
    let image = Arc::new(Image::still(1, bitmap));
    let piece = |row| Placement::whole(image.clone(), row, 0, PixelSize { width: 2, height: 2 });
    // The wire carries images apart from the rest of a frame.
    listener.window.show(1, |shown| *shown = screen(0, &["$ plot", "", "", "$ "]));
    let pane = listener.window.ui.panes.values_mut().next().unwrap();
    pane.screen.images = vec![piece(1), piece(2)];
    assert_eq!(listener.hear(200), ["\n\n[image, 4 by 2 pixels]\n$ "]);
    assert_eq!(listener.named("image, 4 by 2 pixels").role().unwrap(), Role::Image);
}

#[test]
fn a_damaged_image_is_called_that() {
    let mut listener = Listener::new(screen(0, &["$ plot"]));
    let size = PixelSize { width: 2, height: 2 };
    let bitmap = Bitmap::deferred(oriel_screen::BitmapId(1), size, || None).decoded();
    let mut shown = screen(0, &["$ plot", "", "$ "]);
    shown.images = vec![Placement::whole(Arc::new(Image::still(1, bitmap)), 1, 0, size)];
    assert_eq!(listener.show(shown, 200), ["\n[damaged image, 2 by 2 pixels]\n$ "]);
}

#[test]
fn who_needs_the_person_is_announced_once_and_only_by_the_window_in_use() {
    let mut listener = Listener::new(screen(0, &["$ "]));
    listener.set_status(2, Some(WaitKind::Permission), Some("Run make?"));
    assert_eq!(listener.hear(0), ["sh, needs permission: Run make?"]);
    assert_eq!(listener.hear(1000), NOTHING);
    // A restart of the host takes the sessions away, and brings them back.
    listener.window.ui.sessions.retain(|id, _| *id != info(2).id);
    listener.hear(0);
    listener.set_status(2, Some(WaitKind::Permission), Some("Run make?"));
    assert_eq!(listener.hear(0), NOTHING);
    listener.window.ui.set_focused(false);
    listener.set_status(3, Some(WaitKind::Question), None);
    assert_eq!(listener.hear(0), NOTHING);
}

#[test]
fn a_failure_is_not_announced_again_when_a_link_is_back() {
    let mut listener = Listener::new(screen(0, &["$ "]));
    let mut hear = |link_down: Option<&str>| {
        let is_up = link_down.is_none();
        let session = SessionInfo {
            id: "box:s1".parse().unwrap(),
            status: if is_up { Status::Idle } else { Status::Unknown },
            link_down: link_down.map(String::from),
            failed: is_up,
            unseen: Some(oriel_protocol::viewer::Unseen::Finished),
            ..info(1)
        };
        listener.window.ui.receive(ToViewer::Session(session));
        listener.hear(200).concat().contains("failed")
    };
    assert_eq!([None, Some("connecting"), None].map(&mut hear), [true, false, false]);
}

#[test]
fn another_tab_is_named_and_not_taken_for_new_output() {
    let mut listener = Listener::new(screen(0, &["first"]));
    listener.window.action(Key::NewTab);
    assert_eq!(listener.hear(1000), NOTHING);
    listener.window.show(2, |shown| *shown = screen(0, &["second"]));
    assert_eq!(listener.hear(1000), ["/, sh, tab 2"]);
    assert_eq!(listener.text(), "second");
}

#[test]
fn right_to_left_text_is_read_as_written_and_found_where_it_is_drawn() {
    let line = "a \u{5d0}\u{5d1} 12 \u{5d2} b";
    let listener = Listener::new(screen(0, &[line, "$ "]));
    assert_eq!(listener.text(), format!("{line}\n$ "));
    let area = listener.window.ui.view.geometry.panes[0];
    let kind = accesskit_atspi_common::CoordType::Window;
    for (offset, col) in (0..).zip([0, 1, 8, 7, 6, 4, 5, 3, 2, 9, 10]) {
        let cell = area.cell(0, col);
        assert_eq!(listener.focus().character_extents(offset, kind).unwrap().x, cell.x, "{offset}");
    }
}

#[test]
fn a_reader_selects_across_wraps_and_wide_characters() {
    let mut listener = Listener::new(screen(5, &["日本語 is wrapped past twenty", "$ "]));
    assert_eq!(listener.text(), "日本語 is wrapped past twenty\n$ ");
    listener.focus().set_selection(0, 1, 24).unwrap();
    listener.hear(0);
    let selection = listener.window.ui.panes.values().next().unwrap().selection.clone().unwrap();
    assert_eq!(selection.range(), Position { line: 5, col: 2 }..Position { line: 5, col: 27 });
    assert_eq!(listener.focus().selection(0).unwrap(), (1, 24));
}

#[test]
fn the_focus_follows_the_keyboard_through_menus_fields_and_the_sidebar() {
    let mut listener = Listener::new(screen(0, &["$ "]));
    listener.window.action(Key::RenameTab);
    listener.window.keys("a b left");
    listener.hear(0);
    assert_eq!((listener.text(), listener.focus().caret_offset().unwrap()), ("ab".into(), 1));
    listener.named("Dismiss").do_action(0).unwrap();
    listener.hear(0);
    assert_eq!(listener.focus().role().unwrap(), Role::Terminal);

    listener.window.action(Key::AgentAccess);
    listener.hear(0);
    let first = listener.focus();
    listener.window.keys("down");
    listener.hear(0);
    assert_eq!(listener.focus().role().unwrap(), Role::MenuItem);
    assert_ne!(listener.focus().name().unwrap(), first.name().unwrap());

    listener.window.keys("escape");
    listener.set_status(1, Some(WaitKind::Question), Some("Which?"));
    listener.window.action(Key::Sidebar);
    listener.hear(0);
    assert_eq!(listener.focus().description().unwrap(), "has a question: Which?, tab 1");
}

#[test]
fn every_control_that_the_pointer_has_is_offered() {
    fn controls(node: &crate::tree::Node, found: &mut Vec<Control>) {
        found.extend(node.control);
        node.children().for_each(|child| controls(child, found));
    }
    for &action in Key::ALL.iter().filter(|&&action| action != Key::CloseWindow) {
        let mut listener = Listener::new(screen(0, &["$ "]));
        listener.window.spawn(Place::Split { beside: SessionId::local(1), axis: Axis::Horizontal });
        listener.window.action(action);
        for session in listener.window.ui.layout.sessions() {
            listener.window.show(session.number, |_| {});
        }
        listener.hear(0);
        let mut drawn = Vec::new();
        controls(&listener.window.ui.tree, &mut drawn);
        // Backgrounds do nothing, and a header does what its terminal does.
        drawn.retain(|control| {
            !matches!(control, Control::Bar | Control::Panel | Control::Header(_))
        });
        drawn
            .retain(|control| !listener.reader.controls.values().any(|offered| offered == control));
        assert_eq!(drawn, [], "after {action:?}");
    }
}

#[test]
fn a_divider_is_moved_by_its_value() {
    let mut listener = Listener::new(screen(0, &["$ "]));
    listener.window.spawn(Place::Split { beside: SessionId::local(1), axis: Axis::Horizontal });
    listener.window.show(2, |_| {});
    listener.hear(0);
    let divider = listener.named("Divider between left and right");
    assert_eq!(divider.current_value().unwrap(), 50.0);
    divider.set_current_value(30.0).unwrap();
    listener.hear(0);
    assert_eq!(divider.current_value().unwrap(), 30.0);
}

/// A braille display keeps a copy of the text, which it changes by the events alone.
#[test]
fn the_events_rebuild_any_screen_from_any_other() {
    let mut random = fastrand::Rng::with_seed(17);
    let long = "word ".repeat(60) + "end";
    let lines = ["", "", "one", "two", "日本", "$ ls", "a line that is wrapped", &long];
    let mut listener = Listener::new(screen(0, &[""]));
    let mut copy: Vec<char> = Vec::new();
    let mut top = 0u64;
    for _ in 0..200 {
        top = top.saturating_add_signed(random.i64(-2..6));
        let mut chosen: Vec<_> =
            (0..random.usize(..9)).map(|_| lines[random.usize(..lines.len())]).collect();
        chosen.push("$");
        let mut next = crate::text::screen(random.choice([20, 400]).unwrap(), &chosen);
        next.top = Position::start_of(top);
        next.cursor.row = next.size.rows - 1;
        listener.show(next, 1500);
        for (_, event) in listener.mailbox.events.lock().unwrap().iter() {
            match event {
                ObjectEvent::TextInserted { start_index, content, .. } => {
                    copy.splice(*start_index as usize..*start_index as usize, content.chars());
                }
                ObjectEvent::TextRemoved { start_index, length, .. } => {
                    copy.drain(*start_index as usize..(start_index + length) as usize);
                }
                _ => {}
            }
        }
        assert_eq!(String::from_iter(&copy), chosen.join("\n"));
        assert_eq!(listener.focus().caret_offset().unwrap() as usize, copy.len() - 1);
    }
}
