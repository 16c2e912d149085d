//! A window without pixels: the person's side of a test, on the real viewer endpoint.

use std::collections::HashMap;
use std::io::{BufReader, Read, Write};
use std::os::unix::net::UnixStream;

use oriel_protocol::handshake::{Greeting, Hello, Role};
use oriel_protocol::layout::{Layout, Place};
use oriel_protocol::viewer::{Launch, ToHost, ToViewer};
use oriel_protocol::{Error, SessionId, packet};
use oriel_screen::{Input, Size, Snapshot};

use crate::{Instance, PATIENCE};

const SIZE: Size = Size { cols: 80, rows: 24 };

/// A viewer with its instance's environment. Dropping it is what a window's crash looks like to the host.
pub struct Viewer {
    stream: BufReader<UnixStream>,
    screens: HashMap<SessionId, Snapshot>,
    /// The host has sent the `Synced` with which a connection opens.
    has_opened: bool,
    /// The latest layout that the host has sent.
    pub layout: Layout,
}

impl Viewer {
    /// Connects as a window, once a host has been started with the access that is already set.
    pub fn connect(instance: &Instance) -> Self {
        if instance.host_pid().is_none() {
            instance.run(&["ctl", "list-sessions"]);
        }
        let mut stream =
            UnixStream::connect(instance.state().join("viewer.sock")).expect("a running host");
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let command = instance.command();
        let env = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .collect();
        let hello = Hello { cwd: Some(instance.home().into()), env, ..Hello::new(Role::Window) };
        stream.write_all(&Greeting::with(&hello)).unwrap();
        stream.read_exact(&mut [0; Greeting::LEN]).unwrap();
        packet::read::<Result<(), Error>>(&mut stream, packet::MAX_TO_CLIENT).unwrap().unwrap();
        Self {
            stream: BufReader::new(stream),
            screens: HashMap::new(),
            has_opened: false,
            layout: Layout::default(),
        }
    }

    /// A launch of `command`, or of the shell if that is empty, at 80×24.
    pub fn launch(command: &[&str]) -> Launch {
        Launch {
            command: command.iter().map(Into::into).collect(),
            profile: None,
            cwd: None,
            beside: None,
            size: SIZE,
            hold: false,
        }
    }

    /// Sends a message.
    pub fn send(&mut self, message: &ToHost) {
        self.stream.get_mut().write_all(&packet::encode(message)).unwrap();
    }

    /// Reads messages until `wanted` gives a value, keeping the screens and the layout up to date.
    #[track_caller]
    pub fn receive<T>(&mut self, mut wanted: impl FnMut(&Self, &ToViewer) -> Option<T>) -> T {
        loop {
            let message = ToViewer::read(&mut self.stream).expect("a message from the host");
            match &message {
                ToViewer::Layout(layout) => self.layout = layout.clone(),
                ToViewer::Synced => self.has_opened = true,
                ToViewer::Frames(frames) => {
                    for frame in frames {
                        let screen = frame.screen.clone().apply(self.screens.get(&frame.session));
                        self.screens.insert(frame.session, screen);
                    }
                    self.send(&ToHost::Ready);
                }
                _ => {}
            }
            match (wanted(self, &message), message) {
                (Some(value), _) => return value,
                (None, ToViewer::Failed(error)) => panic!("the host refused: {error}"),
                _ => {}
            }
        }
    }

    /// Starts a session of the person's at `place`, or in no window.
    #[track_caller]
    pub fn spawn(&mut self, launch: Launch, place: Option<Place>) -> SessionId {
        self.send(&ToHost::Spawn { launch, place });
        self.receive(
            |_, message| if let ToViewer::Spawned(id) = message { Some(*id) } else { None },
        )
    }

    /// Waits until everything that has been sent has been carried out.
    pub fn sync(&mut self) {
        let is_synced =
            |_: &Self, message: &ToViewer| matches!(message, ToViewer::Synced).then_some(());
        if !self.has_opened {
            self.receive(is_synced);
        }
        self.send(&ToHost::Sync);
        self.receive(is_synced);
    }

    /// Puts one session on screen, so that its frames arrive.
    pub fn view(&mut self, session: SessionId) {
        self.send(&ToHost::View { panes: vec![(session, SIZE)], cell_pixels: (9, 20) });
    }

    /// The latest screen of a session that is in [`view`](Self::view).
    pub fn screen(&self, session: SessionId) -> Option<&Snapshot> {
        self.screens.get(&session)
    }

    /// Types into a session.
    pub fn type_text(&mut self, session: SessionId, text: &str) {
        self.send(&ToHost::Input { session, input: Input::Text(text.into()) });
    }

    /// Waits until a session that is in [`view`](Self::view) shows `text`, and gives its screen.
    #[track_caller]
    pub fn wait_for_text(&mut self, session: SessionId, text: &str) -> Snapshot {
        let showing = |viewer: &Self| {
            viewer
                .screens
                .get(&session)
                .filter(|screen| screen.lines().any(|line| line.contains(text)))
                .cloned()
        };
        match showing(self) {
            Some(screen) => screen,
            None => self.receive(|viewer, _| showing(viewer)),
        }
    }
}
