//! Starting a session in the host, for a person or an agent alike.

use std::ffi::OsString;
use std::fs;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use oriel_protocol::{Error, ErrorCode, Home, Owner, SessionId};
use oriel_pty::{Launch, WindowSize};
use oriel_screen::Size;

use super::{Environment, integrate};
use crate::Session;
use crate::gate::Exposure;
use crate::host::{Host, Hosted, apply_settings};
use crate::server::Client;
use crate::session::Options;

/// What to start. With neither command nor profile it is the user's shell.
pub(crate) struct Spawn {
    pub owner: Owner,
    pub command: Vec<OsString>,
    pub profile: Option<String>,
    /// The directory that was asked for. It may be relative to the client's.
    pub cwd: Option<PathBuf>,
    /// The directory to use if neither `cwd` nor the profile names one, ahead of the client's.
    pub inherited_cwd: Option<PathBuf>,
    pub env: Vec<(String, String)>,
    pub size: Size,
    pub name: Option<String>,
}

impl Host {
    pub(crate) fn spawn(
        self: &Arc<Self>,
        client: &Client,
        spawn: Spawn,
    ) -> Result<Arc<Hosted>, Error> {
        let current = self.settings.current();
        let settings = &current.settings;
        let profile = spawn.profile.as_ref().map(|name| {
            settings.profiles.get(name).ok_or_else(|| {
                let names: Vec<_> = settings.profiles.keys().collect();
                let mistake =
                    current.mistake.as_deref().map(|why| format!(" ({why})")).unwrap_or_default();
                let name = crate::one_line(name, 80);
                ErrorCode::SpawnFailed.with(format!(
                    "there is no profile {name:?}; the settings have {names:?}{mistake}"
                ))
            })
        });
        let profile = profile.transpose()?;
        let id = next_id(&self.home, self.sessions().last().map(|hosted| hosted.id));

        let mut environment = client.environment.clone();
        let look = self.desk.latest_window(&mut environment);
        if spawn.owner == Owner::Agent {
            environment.set("PAGER", "cat");
            environment.set("GIT_PAGER", "cat");
        }
        let home = environment
            .get("HOME")
            .map(PathBuf::from)
            .or_else(std::env::home_dir)
            .unwrap_or_default();
        // An application that is opened from the Dock starts in `/`.
        let from_dock = |cwd: &PathBuf| cfg!(target_os = "macos") && cwd.parent().is_none();
        let base = client.cwd.clone().filter(|cwd| !from_dock(cwd)).unwrap_or_else(|| home.clone());
        let cwd = match spawn.cwd.or(profile.and_then(|profile| profile.cwd.clone())) {
            Some(cwd) => {
                cwd.strip_prefix("~").map_or_else(|_| base.join(&cwd), |rest| home.join(rest))
            }
            None => spawn
                .inherited_cwd
                .into_iter()
                .chain([base])
                .find(|cwd| cwd.is_dir())
                .unwrap_or(home),
        };
        let cwd: PathBuf = cwd.components().collect();
        environment.set("PWD", &cwd);
        self.home.root().into_iter().for_each(|root| environment.set("ORIEL_HOME", root));
        let from_profile = profile.into_iter().flat_map(|profile| profile.env.clone());
        from_profile.chain(spawn.env).for_each(|(name, value)| environment.set(name, value));
        environment.set("ORIEL_SESSION", id.to_string());

        let mut argv = spawn.command;
        if argv.is_empty() {
            let configured = profile.and_then(|profile| profile.argv()).or(settings.shell.clone());
            argv = configured.map_or_else(
                || user_shell(&environment),
                |argv| argv.into_iter().map(Into::into).collect(),
            );
        }
        let failed = |error: &dyn std::fmt::Display| {
            ErrorCode::SpawnFailed.with(crate::one_line(&error.to_string(), 1000))
        };
        let scripts = settings.shell_integration.then(|| self.home.private_dir("shell"));
        let scripts = scripts.transpose().map_err(|error| failed(&error))?;
        let shell = integrate(&mut argv, &mut environment, scripts.as_deref(), spawn.owner);
        let shell = shell
            .map_err(|error| failed(&format!("cannot write the shell integration: {error}")))?;

        let mut terminal =
            oriel_vt::Options { cell_pixels: oriel_render::CAPTURE_CELL, ..Default::default() };
        look.apply(&mut terminal);
        apply_settings(&mut terminal, settings);
        let size = WindowSize {
            cols: spawn.size.cols,
            rows: spawn.size.rows,
            cell_pixels: terminal.cell_pixels,
        };
        let exposure = Arc::new(Exposure::new(spawn.owner));
        let (host, heard) = (self.clone(), exposure.clone());
        let options = Options {
            terminal,
            recorder_bytes: settings.recorder_bytes,
            stall: Duration::from_secs_f64(settings.stall_seconds),
            shell: shell.clone(),
            listener: Some(Box::new(move |time, news| host.hear(id, &heard, time, news))),
            ..Options::default()
        };
        let launch = Launch { argv, cwd, env: environment.into_pairs(), size };
        let session = Session::spawn(&launch, options).map_err(|error| failed(&error))?;
        let ssh_profile =
            spawn.profile.clone().filter(|_| profile.is_some_and(|profile| profile.is_ssh()));
        Ok(self.adopt(Hosted {
            id,
            name: spawn.name,
            profile: spawn.profile,
            ssh_profile,
            shell,
            exposure,
            session,
        }))
    }
}

fn user_shell(environment: &Environment) -> Vec<OsString> {
    let named = environment.get("SHELL").filter(|shell| !shell.is_empty()).map(OsString::from);
    let shell = named.unwrap_or_else(|| oriel_pty::login_shell().into());
    // On macOS nothing else reads the user's profile.
    [shell].into_iter().chain(cfg!(target_os = "macos").then(|| "-l".into())).collect()
}

/// Ids go on counting from one host to the next, so that a stale one never names a new session.
fn next_id(home: &Home, newest: Option<SessionId>) -> SessionId {
    let mut id = newest.map_or(1, |id| id.0 + 1);
    let mut count = || {
        let mut file = fs::OpenOptions::new()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(home.state().join("last-session"))?;
        let mut last = String::new();
        file.read_to_string(&mut last)?;
        id = id.max(last.trim().parse().map_or(1, |last: u64| last + 1));
        file.rewind()?;
        file.write_all(id.to_string().as_bytes())
    };
    // A full disk must not keep the person from the shell that could empty it.
    let _ = count();
    SessionId(id)
}
