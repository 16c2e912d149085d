//! How a session begins in this process: with a new program, or with one that an earlier host ran.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use oriel_keeper::BackupMemory;
use oriel_protocol::Owner;
use oriel_pty::{Launch, Pty, SpawnError, WindowSize};
use oriel_screen::Size;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::backup::{Backup, Takeover};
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

    /// Stands for one that another release has written in a form that this one cannot read. The
    /// session counts as the person's, which gives agents the least.
    pub fn unknown() -> Self {
        Self {
            program: String::new(),
            cwd: PathBuf::new(),
            size: Size::MIN,
            owner: Owner::Person,
            shell: None,
            may_adopt: false,
        }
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
    pub memory: Option<BackupMemory>,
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
        let parts = |BackupMemory { landing, steps, store }| (landing, Backup::new(steps, store));
        let (landing, backup) = process.memory.map(parts).unzip();
        let mut takeover = Takeover::default();
        if process.age.is_some() {
            takeover = state.go_on_from(backup);
            state.look_afresh();
        } else if let Some(backup) = backup {
            state.begin_backup(backup);
            if has_preamble {
                state.restart_backup();
            }
        }
        let Takeover { decoder, backlog, loss } = takeover;
        state.publish();
        let session = Arc::new(Self {
            pty,
            began: state.began,
            shell,
            loss,
            summary: state.summary.subscribe(),
            changes: state.changes.subscribe(),
            state: Mutex::new(state),
            agent_input: Mutex::default(),
            sieve: Arc::default(),
        });
        if session.summary().ended().is_none() {
            let pumped = session.clone();
            let thread = std::thread::Builder::new().name("session".into());
            let pump = move || pump::run(&pumped, landing, decoder, backlog);
            thread.spawn(pump).map_err(SpawnError::Exhausted)?;
        }
        Ok(session)
    }
}
