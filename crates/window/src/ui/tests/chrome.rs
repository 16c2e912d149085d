//! What the tab bar and the sidebar say.

use std::time::Duration;

use oriel_protocol::{Checkout, Head, Level};

use super::*;
use crate::tree::{Control, Node};

/// The texts in a node, back to front.
fn texts(node: &Node) -> Vec<&str> {
    let own = matches!(node.role, Role::Text(_)).then_some(node.label.as_str());
    own.into_iter().chain(node.children().flat_map(texts)).collect()
}

fn with_role(window: &TestWindow, role: Role) -> &Node {
    window.ui.tree.find(&|node| node.role == role).unwrap()
}

fn asking(id: u64, name: &str) -> SessionInfo {
    let status = Status::AwaitingInput;
    SessionInfo { name: Some(name.into()), status, reported: true, ..info(id) }
}

fn checkout(repository: &str, branch: &str) -> Option<Checkout> {
    Some(Checkout { repository: repository.into(), head: Head::Branch(branch.into()) })
}

#[test]
fn a_tab_keeps_its_number_and_takes_mark_and_title_from_one_pane() {
    let mut window = TestWindow::new();
    window.action(Action::SplitRight);
    window.ui.receive(ToViewer::Session(asking(1, "fixer")));
    window.settle();
    assert_eq!(window.ui.focus(), Some(SessionId::local(2)));
    assert_eq!(texts(with_role(&window, Role::Tab)), ["1", "◆", "fixer"]);
}

#[test]
fn the_sidebar_says_who_waits_where_for_what_and_how_long() {
    let mut window = TestWindow::new();
    let waiting = SessionInfo {
        since: window.ui.clock - Duration::from_secs(200),
        message: Some("Delete the table?".into()),
        checkout: checkout("/src/api", "orders"),
        in_window: false,
        ..asking(2, "fixer")
    };
    let remote = SessionInfo {
        id: "box:s2".parse().unwrap(),
        status: Status::Idle,
        failed: true,
        message: None,
        ..waiting.clone()
    };
    window.ui.receive(ToViewer::Session(waiting));
    window.ui.receive(ToViewer::Session(remote));
    window.action(Action::ToggleSidebar);
    let rows =
        Vec::from_iter(with_role(&window, Role::List).children().map(|row| texts(row).join("|")));
    assert_eq!(
        rows,
        [
            "api",
            "◆|waiting 3m|fixer|no window|orders|Delete the table?",
            "No repository",
            "·|/ · sh|tab 1|/",
            "box:|api",
            "✗|failed 3m|fixer|no window|orders",
        ]
    );
}

#[test]
fn a_new_screen_leaves_the_sidebar_as_it_is() {
    let mut window = TestWindow::new();
    window.action(Action::ToggleSidebar);
    window.ui.dirty = false;
    let version = window.ui.navigation_version;
    window.show(1, |screen| screen.cursor.col = 7);
    assert_eq!(window.ui.navigation_version, version);
    assert_eq!(window.ui.tree, crate::chrome::tree(&window.ui, None));
}

#[test]
fn the_focused_row_stays_in_view_when_its_repository_becomes_known() {
    let mut window = TestWindow::new();
    for id in 2..40 {
        let checkout = checkout("/src/web", "main");
        window.ui.receive(ToViewer::Session(SessionInfo { checkout, ..info(id) }));
    }
    window.action(Action::ToggleSidebar);
    for checkout in [None, checkout("/src/api", "main")] {
        window.ui.receive(ToViewer::Session(SessionInfo { checkout, ..info(1) }));
        window.settle();
        assert!(with_role(&window, Role::List).children().any(|row| row.selected));
    }
}

/// A window whose sidebar has 20 sessions in each of these repositories, from `s2` on.
fn with_repositories(repositories: &[&str]) -> TestWindow {
    let mut window = TestWindow::new();
    for (id, repository) in (2..).zip(repositories.iter().flat_map(|path| [path; 20])) {
        let checkout = checkout(repository, "main");
        let name = Some(repository.to_string());
        window.ui.receive(ToViewer::Session(SessionInfo { name, checkout, ..info(id) }));
    }
    window.action(Action::ToggleSidebar);
    window
}

#[test]
fn every_row_has_its_repository_above_it_however_the_list_is_scrolled() {
    let mut window = with_repositories(&["/src/api", "/src/web"]);
    for _ in 0..120 {
        window.ui.scroll_sidebar(-7);
        window.settle();
        let sidebar = with_role(&window, Role::Sidebar);
        let listed = with_role(&window, Role::List).children();
        let mut heading = "";
        for row in sidebar.children().chain(listed) {
            if row.role == Role::Heading {
                heading = &row.label;
            } else if let Some(repository) = row.label.strip_prefix("/src/") {
                assert_eq!(heading, repository);
            }
        }
    }
    assert_eq!(window.ui.sidebar.scroll, 0);
}

#[test]
fn the_arrow_keys_never_leave_a_row_under_the_heading() {
    let mut window = with_repositories(&["/src/api", "/src/web"]);
    window.action(Action::Sidebar);
    for _ in 0..45 {
        window.keys("up");
        let cursor = window.ui.sidebar_cursor(&window.ui.sidebar_rows().sessions()).unwrap();
        let list = with_role(&window, Role::List);
        let row = list.find(&|node| node.control == Some(Control::Session(cursor))).unwrap();
        assert_eq!(row.place.intersect(list.place), row.place);
    }
}

#[test]
fn repositories_of_one_name_are_told_apart_when_pinned_or_filtered() {
    let mut window = with_repositories(&["/work/api", "/fork/api"]);
    let checkout = checkout("/fork/api", "orders");
    window.ui.receive(ToViewer::Session(SessionInfo { checkout, ..asking(50, "fixer") }));
    window.settle();
    let pinned = format!("fork{}api · orders", std::path::MAIN_SEPARATOR);
    assert!(texts(&window.ui.tree).contains(&pinned.as_str()));
    window.action(Action::Sidebar);
    window.keys("f i x");
    assert_eq!(texts(with_role(&window, Role::Heading)), ["api", "/fork"]);
}

#[test]
fn a_program_that_has_exited_is_named_by_its_directory_and_no_name_comes_twice() {
    let in_shop = SessionInfo { cwd: "/src/shop".into(), tab_name: Some("shop".into()), ..info(1) };
    assert_eq!(Session::new(in_shop.clone()).full_title(), "shop · sh");
    let cwd = "/src/shop/web".into();
    let exited = SessionInfo { status: Status::Exited, foreground: String::new(), cwd, ..in_shop };
    assert_eq!(Session::new(exited).full_title(), "shop · web");
}

#[test]
fn sharing_does_not_offer_to_withhold_a_history_that_agents_can_read() {
    for (observe, can_read) in [(Level::Shared, false), (Level::All, true)] {
        let mut window = TestWindow::new();
        window.ui.access.observe = observe;
        window.action(Action::SharePane);
        let said = texts(with_role(&window, Role::Dialog)).join(" ");
        assert_eq!(said.contains("already read every pane"), can_read, "{said}");
    }
}

#[test]
fn a_short_row_keeps_the_sessions_name() {
    let mut window = TestWindow::new();
    for id in 1..30 {
        window.ui.receive(ToViewer::Session(SessionInfo {
            name: Some(format!("lead{id}")),
            tab_name: Some("shop".into()),
            checkout: checkout("/src/api", "main"),
            ..info(id)
        }));
    }
    window.action(Action::ToggleSidebar);
    let row = with_role(&window, Role::List).children().find(|row| row.selected).unwrap();
    assert_eq!(texts(row), ["·", "lead1", "main · shop"]);
}

#[test]
fn no_failure_hides_another_and_all_go_in_time() {
    let mut window = TestWindow::new();
    for text in ["first", "second", "second"] {
        window.ui.receive(ToViewer::Failed(oriel_protocol::ErrorCode::SpawnFailed.with(text)));
    }
    window.settle();
    let mut shown = texts(&window.ui.tree);
    shown.retain(|text| ["first", "second"].contains(text));
    assert_eq!(shown, ["first", "second"]);
    while let Some(due) = window.ui.schedule() {
        window.ui.advance(due);
    }
    assert!(window.ui.messages.failures.is_empty());
}

fn resize(window: &mut TestWindow, width: u32, height: u32) {
    window.ui.resize(oriel_render::PixelSize::new(width, height), window.ui.view.measures);
    window.settle();
}

#[test]
fn the_sidebar_shows_the_focused_session_whole_at_any_height() {
    let mut window = TestWindow::new();
    for _ in 0..9 {
        window.action(Action::NewTab);
    }
    window.action(Action::ToggleSidebar);
    for height in (92..400).step_by(11) {
        resize(&mut window, 700, height);
        let list = with_role(&window, Role::List);
        let row = list.find(&|node| node.selected).unwrap().place;
        assert_eq!(row.intersect(list.place), row, "at {height}");
    }
}

#[test]
fn failures_stay_clear_of_the_bar_and_each_gets_its_turn() {
    let mut window = TestWindow::new();
    resize(&mut window, 420, 200);
    let failure =
        |number| format!("Pane {number}: its program was not found; install it or name it");
    for number in 0..8 {
        window.ui.show_failure(failure(number));
    }
    for number in 0..8 {
        window.settle();
        let shown = window.ui.tree.find(&|node| node.label == failure(number)).unwrap().place;
        assert_eq!(shown.intersect(window.ui.view.regions.panes), shown);
        let more = format!("and {} more", 7 - number);
        assert_eq!(texts(&window.ui.tree).contains(&more.as_str()), number < 7);
        window.ui.schedule();
        window.ui.advance(window.ui.messages.failures[0].until);
    }
}

#[test]
fn a_pane_that_holds_still_says_so_while_the_keyboard_is_in_another() {
    let mut window = TestWindow::new();
    window.action(Action::CopyMode);
    window.action(Action::SplitRight);
    assert!(texts(&window.ui.tree).contains(&"copy mode"));
}

#[test]
fn a_new_window_has_the_class_of_the_one_that_opens_it() {
    let mut window = TestWindow::new();
    window.ui.connection.start.class = Some("scratch".into());
    window.action(Action::NewWindow);
    let [Effect::NewWindow { start, .. }] = &window.effects[..] else { panic!("no window") };
    assert_eq!(start.class.as_deref(), Some("scratch"));
}
