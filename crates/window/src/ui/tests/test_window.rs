//! A [`Ui`] joined to a stand-in for the host, which applies layout edits and records the rest.

use oriel_config::appearance::{Action, Binding};
use oriel_protocol::layout::Place;
use oriel_protocol::viewer::{Frame, SessionInfo, ToViewer, WindowId};
use oriel_protocol::{Owner, ScreenUpdate, Status};
use oriel_render::{FontOptions, PixelSize, Point, Scene};
use oriel_screen::{Input, MouseButton, Snapshot};

use crate::ui::*;

pub struct TestWindow {
    pub ui: Ui,
    scene: Scene,
    layout: Layout,
    sessions: u64,
    /// Everything that the stand-in did not handle.
    pub effects: Vec<Effect>,
    _home: tempfile::TempDir,
}

pub fn info(id: u64) -> SessionInfo {
    SessionInfo {
        id: SessionId::local(id),
        name: None,
        title: String::new(),
        foreground: "sh".into(),
        cwd: "/".into(),
        owner: Owner::Person,
        shared: false,
        in_window: true,
        tab_name: None,
        unseen: None,
        status: Status::Idle,
        reported: false,
        kind: None,
        link_down: None,
        upload: None,
        progress: None,
        exit_code: None,
        since: std::time::UNIX_EPOCH,
        maybe_earlier: false,
        message: None,
        failed: false,
        checkout: None,
    }
}

impl TestWindow {
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();

        let mut ui = Ui::new(Home::at(home.path()), Start::default(), Instant::now());
        let scene = Scene::new(&FontOptions { bundled_only: true, ..ui.fonts(1.0) });
        let cell = PixelSize::new(scene.metrics().width, scene.metrics().height);
        ui.resize(PixelSize::new(900, 600), ui.measures_for(cell, 1.0));
        ui.set_focused(true);
        ui.connected();
        ui.receive(ToViewer::Synced);
        let mut window = Self {
            ui,
            scene,
            layout: Layout::default(),
            sessions: 0,
            effects: Vec::new(),
            _home: home,
        };
        window.settle();
        window.effects.clear();
        window
    }

    fn edit(&mut self, edit: Edit) {
        self.layout.apply(edit);
        self.ui.receive(ToViewer::Layout(self.layout.clone()));
    }

    pub fn spawn(&mut self, place: Place) {
        self.sessions += 1;
        self.ui.receive(ToViewer::Session(info(self.sessions)));
        self.edit(Edit::Show { session: SessionId::local(self.sessions), place });
    }

    pub fn settle(&mut self) {
        self.answer(usize::MAX);
    }

    /// Carries out at most so many effects, as a host would that is behind.
    pub fn answer(&mut self, most: usize) {
        for _ in 0..most {
            if self.ui.effects.is_empty() {
                break;
            }
            match self.ui.effects.remove(0) {
                Effect::Send(ToHost::Open { .. }) => {
                    self.spawn(Place::Tab);
                    self.ui.receive(ToViewer::Opened { window: WindowId(1), others: 0 });
                }
                Effect::Send(ToHost::Spawn { place: Some(place), .. }) => {
                    self.spawn(place);
                    self.ui.receive(ToViewer::Spawned(SessionId::local(self.sessions)));
                }
                Effect::Send(ToHost::Reveal { session, .. }) => {
                    self.edit(Edit::Show { session, place: Place::Tab })
                }
                Effect::Send(ToHost::Edit(edit)) => self.edit(edit),
                Effect::Send(ToHost::Find { session, .. }) => self.ui.receive(ToViewer::Found {
                    session,
                    found: None,
                    count: Default::default(),
                }),
                Effect::Send(ToHost::Sync | ToHost::Confirm) => self.ui.receive(ToViewer::Synced),
                Effect::Send(
                    ToHost::View { .. } | ToHost::Input { input: Input::Focus(_), .. },
                )
                | Effect::NoteClipboard => {}
                other => self.effects.push(other),
            }
        }
        self.ui.refresh_tree();
        crate::draw::window(&self.ui, &mut self.scene, None);
    }

    /// Presses the keys all at once, before the host has answered any.
    pub fn keys(&mut self, chords: &str) {
        for chord in chords.split_whitespace() {
            self.ui.typed(Typed::Key(chord.parse().unwrap()));
        }
        self.settle();
    }

    pub fn action(&mut self, action: Action) {
        self.ui.run(Command::Action(action));
        self.settle();
    }

    pub fn chord(&self, action: Action) -> String {
        self.ui.key_for(&Binding::Action(action))
    }

    pub fn show(&mut self, session: u64, change: impl FnOnce(&mut Snapshot)) {
        let mut screen = crate::text::screen(40, &["see https://a.example now", "two"]);
        change(&mut screen);
        let screen = ScreenUpdate::between(None, &screen);
        let frame = Frame {
            session: SessionId::local(session),
            screen,
            history: 0..10,
            scrolled: false,
            copy: None,
        };
        self.ui.receive(ToViewer::Frames(vec![frame]));
        self.settle();
    }

    pub fn click(&mut self, row: u16, col: u16) {
        let cell = self.ui.view.geometry.panes[0].cell(row, col);
        self.ui.pointer_moved(Some(Point::new(cell.x + 1, cell.y + 1)));
        self.ui.pointed(Pointed::Pressed(MouseButton::Left));
        self.ui.pointed(Pointed::Released(MouseButton::Left));
        self.settle();
    }

    /// The input sent since the last call, with each session's number.
    pub fn inputs(&mut self) -> Vec<(u64, Input)> {
        let input = |effect| match effect {
            Effect::Send(ToHost::Input { session, input }) => Some((session.number, input)),
            _ => None,
        };
        self.effects.drain(..).filter_map(input).collect()
    }
}
