//! How a session begins in this process: with a new program, or with one that an earlier host ran.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use oriel_keeper::{Landing, Log};
use oriel_protocol::Owner;
use oriel_pty::{Launch, Pty, SpawnError, WindowSize};
use oriel_replay::Decoder;
use oriel_screen::Size;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::backup::Backup;
use super::state::State;
use super::{Options, Session, StartError, pump};
use crate::launch::{Plan, Shell};
use crate::model::{Model, Note, Observation, exact_path};
use crate::programs::program_name;

/// What is known of a session before it has done anything.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    program: String,
    #[serde(with = "exact_path")]
    cwd: PathBuf,
    size: Size,
    owner: Owner,
    shell: Option<Shell>,
    /// A running shell may be given our integration.
    may_adopt: bool,
}

impl Origin {
    /// Completes a plan, and gives the process to start for it.
    pub fn of(mut plan: Plan, options: &Options) -> Result<(Self, Launch), StartError> {
        let shell = plan.complete()?;
        let may_adopt = plan.scripts.is_some();
        let Plan { argv, cwd, environment, size, owner, .. } = plan;
        let origin = Self {
            program: program_name(&argv[0]),
            cwd: cwd.clone(),
            size,
            owner,
            shell,
            may_adopt,
        };
        let cell_pixels = options.model.terminal.cell_pixels;
        let window = WindowSize { cols: size.cols, rows: size.rows, cell_pixels };
        Ok((origin, Launch { argv, cwd, env: environment.into_pairs(), size: window }))
    }

    /// For whom the program was started.
    pub fn owner(&self) -> Owner {
        self.owner
    }
}

/// A program that has been started for an [`Origin`].
pub struct Process {
    /// Its terminal.
    pub pty: Pty,
    /// Where its output is read to and backed up, if anywhere.
    pub memory: Option<(Landing, Log)>,
    /// The time since its start, if an earlier host has run it.
    pub age: Option<Duration>,
}

impl Session {
    /// Starts the program as a child of this process, and runs it. This blocks.
    pub fn start(plan: Plan, options: Options) -> Result<Arc<Self>, StartError> {
        let (origin, launch) = Origin::of(plan, &options)?;
        let process = Process { pty: Pty::spawn(&launch)?, memory: None, age: None };
        Self::of(origin, process, options)
    }

    /// Makes a session of a process, and starts the thread that reads it until it ends. This blocks.
    pub fn of(
        origin: Origin,
        process: Process,
        mut options: Options,
    ) -> Result<Arc<Self>, StartError> {
        let Origin { program, cwd, size, owner, shell, may_adopt } = origin;
        options.model.host_name = oriel_pty::host_name();
        options.model.owner = owner;
        let mut model = Model::new(&program, cwd.clone(), size, options.model.clone());
        let has_preamble = !options.preamble.is_empty();
        model.observe(Duration::ZERO, Observation::Output(&options.preamble));
        if let Some(shell) = &shell {
            let note = Note::Shell { key: shell.key.clone() };
            model.observe(Duration::ZERO, Observation::Note(note));
        }
        let pty = Arc::new(process.pty);
        let mut state = State::new(model, pty.clone(), &cwd, process.age, options);
        state.may_adopt = may_adopt;
        let (landing, log) = process.memory.unzip();
        let backup = log.map(Backup::new);
        let mut decoder = Decoder::default();
        if process.age.is_some() {
            decoder = state.go_on_from(backup);
            state.model.take_events();
            state.look_afresh();
        } else {
            state.backup = backup;
            for step in state.standing_steps() {
                state.back_up(step);
            }
            state.back_up_resume();
            if has_preamble {
                state.restart_backup();
            }
        }
        state.publish();
        let session = Arc::new(Self {
            pty,
            began: state.began,
            shell,
            summary: state.summary.subscribe(),
            changes: state.changes.subscribe(),
            state: Mutex::new(state),
            agent_input: Mutex::default(),
        });
        if session.summary().ended().is_none() {
            let pumped = session.clone();
            let thread = std::thread::Builder::new().name("session".into());
            let pump = move || pump::run(&pumped, landing, decoder);
            thread.spawn(pump).map_err(SpawnError::Exhausted)?;
        }
        Ok(session)
    }
}
