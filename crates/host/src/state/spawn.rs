//! Starting a session in the host, for a person or an agent alike, or taking one over from an
//! earlier host.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use oriel_config::{Profile, Settings};
use oriel_keeper::{Claim, Kept, Log, Memory};
use oriel_protocol::{Error, ErrorCode, Inheritance, Owner, SessionId};
use oriel_pty::{Launch, Pty};
use oriel_screen::Size;
use oriel_screen::text::one_line;
use oriel_session::launch::{Plan, RemoteLogin, starts_shell};
use oriel_session::{Event, Loss, ModelOptions, Options, Origin, Process, Session, Token};
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::exposure::{Exposure, Visibility};
use super::host::Host;
use super::hosted::Hosted;
use super::notes::Notes;
use super::sessions::{Reservation, name_is_taken};
use super::settings::Current;
use super::settings_changes::{apply_settings, reconfigure};
use crate::{blocking, lock};

/// What to start. With neither command nor profile it is the user's shell.
#[derive(Clone)]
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
    pub visibility: Visibility,
    /// Set if the session takes the place of one that has gone.
    pub restored: Option<Restored>,
}

/// How a session differs that takes the place of one that has gone.
#[derive(Clone)]
pub(crate) struct Restored {
    /// Output to show above the program's.
    pub text: String,
    /// A command will be typed in it, so it runs a shell even if its profile names another program.
    pub needs_shell: bool,
}

/// What never changes about a session. Its keeper holds it as JSON, for hosts of later releases.
#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    id: SessionId,
    #[serde(default)]
    nonce: u64,
    name: Option<String>,
    profile: Option<String>,
    ssh_profile: Option<String>,
    #[serde(default)]
    desktop: Vec<(OsString, OsString)>,
    origin: Origin,
}

impl Label {
    /// What can still be told of a session whose label another release has written in another form.
    fn unknown(host: &Host, json: &str) -> Self {
        let fields: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
        let id = fields["id"].as_str().and_then(|id| id.parse().ok());
        Self {
            id: id.unwrap_or_else(|| host.session_ids.next()),
            nonce: fields["nonce"].as_u64().unwrap_or_else(|| fastrand::u64(..)),
            name: fields["name"].as_str().map(String::from),
            profile: None,
            ssh_profile: None,
            desktop: Vec::new(),
            origin: Origin::unknown(),
        }
    }
}

/// A program that runs, and what its keeper provides for it.
struct Running {
    process: Process,
    notes: Option<Log>,
    claim: Option<Arc<Claim>>,
}

impl Running {
    fn of(kept: Kept, age: Option<Duration>) -> Self {
        let (memory, notes) = kept.memory.map(|Memory { backup, notes }| (backup, notes)).unzip();
        Self { process: Process { pty: kept.pty, memory, age }, notes, claim: Some(kept.claim) }
    }
}

/// Starts a session, unless its name is taken or agents hold too many. An agent's session gets a
/// background tab if there is a window. Once begun, it goes on if the caller does not wait.
pub(crate) async fn spawn(
    host: &Arc<Host>,
    client: &Client,
    spawn: Spawn,
) -> Result<Arc<Hosted>, Error> {
    let current = host.settings.current();
    let limit = current.settings.max_agent_sessions;
    if let Some(name) = &spawn.name
        && let Some(remote) = host.machines.named(name).filter(|remote| !remote.has_exited())
    {
        return Err(name_is_taken(&remote.id.to_string(), name));
    }
    let reservation = host.sessions.reserve(spawn.owner, spawn.name.clone(), limit)?;
    let host = host.clone();
    let client = client.clone();
    blocking(move || start(&host, &client, &current, spawn, reservation)).await
}

fn start(
    host: &Arc<Host>,
    client: &Client,
    current: &Current,
    spawn: Spawn,
    reservation: Arc<Reservation>,
) -> Result<Arc<Hosted>, Error> {
    let settings = &current.settings;
    let profile = spawn.profile.as_deref().map(|name| find_profile(current, name)).transpose()?;
    let cwd = directory(client, &spawn, profile);
    let id = host.session_ids.next();

    let mut environment = client.environment.clone();
    host.viewers.lend_desktop(&mut environment);
    let appearance = host.viewers.appearance_for(client);
    if spawn.owner == Owner::Agent {
        environment.set("PAGER", "cat");
        environment.set("GIT_PAGER", "cat");
    }
    environment.set("PWD", &cwd);
    if let Some(root) = host.home.root() {
        environment.set("ORIEL_HOME", root);
    }
    let from_profile = profile.into_iter().flat_map(|profile| profile.env.clone());
    for (name, value) in from_profile.chain(spawn.env) {
        environment.set(name, value);
    }
    environment.set("ORIEL_SESSION", id.to_string());
    let resume_token = Token::new().map_err(failed)?;
    environment.set(Token::VARIABLE, resume_token.as_str());

    let mut argv = spawn.command;
    let mut remote_login = None;
    if argv.is_empty() {
        let needs_shell = spawn.restored.as_ref().is_some_and(|restored| restored.needs_shell);
        let fits = |argv: &Vec<String>| !needs_shell || starts_shell(argv);
        let login = RemoteLogin::with_new_key();
        let integrated = profile.filter(|_| settings.shell_integration && !needs_shell);
        let integrated = integrated.and_then(|profile| profile.argv_with_login(&login.command()));
        remote_login = integrated.is_some().then_some(login);
        let of_profile = integrated.or(profile.and_then(Profile::argv).filter(fits));
        let configured = of_profile.or(settings.shell.clone());
        argv.extend(configured.into_iter().flatten().map(OsString::from));
    }
    let scripts = settings.shell_integration.then(|| host.home.private_dir("shell"));
    let scripts = scripts.transpose().map_err(failed)?;
    let plan = Plan { argv, cwd, environment, size: spawn.size, owner: spawn.owner, scripts };

    let mut options = options(settings);
    appearance.apply(&mut options.model.terminal);
    options.model.resume_token = Some(resume_token);
    options.remote_login = remote_login;
    options.preamble = spawn.restored.map(|restored| restored.text).unwrap_or_default();
    let (origin, launch) = Origin::of(plan, &options).map_err(failed)?;
    let ssh_profile = spawn.profile.clone().filter(|_| profile.is_some_and(Profile::is_ssh));
    let nonce = fastrand::u64(..);
    let has_had_window = host.viewers.state().desktop.is_some();
    let desktop = if has_had_window { Vec::new() } else { client.environment.desktop() };
    let Spawn { name, profile, .. } = spawn;
    let label = Label { id, nonce, name, profile, ssh_profile, desktop, origin };
    let running = run(host, client, &launch, &label)?;
    let claim = running.claim.clone();
    let hosted = host_session(host, label, running, options, spawn.visibility, Some(reservation));
    let hosted = hosted.inspect_err(|_| {
        if let Some(claim) = claim {
            claim.release();
        }
    })?;
    // A change of settings during the start has not reached this session.
    let latest = host.settings.current().settings;
    if !Arc::ptr_eq(&latest, settings) {
        reconfigure(hosted.clone(), latest);
    }
    if spawn.owner == Owner::Agent {
        host.viewers.offer(id);
        host.remove_pane_if_exited(id);
    }
    Ok(hosted)
}

/// Has a keeper start the program. Without one, it is the host's own child.
fn run(host: &Host, client: &Client, launch: &Launch, label: &Label) -> Result<Running, Error> {
    let inheritance = client.inheritance.as_ref();
    let keeper = host.keepers.for_session(inheritance);
    let parent = keeper.as_ref().map(|keeper| keeper.inheritance().clone());
    if let Some(wanted) = inheritance.filter(|wanted| wanted.shares_process_ids())
        && let Some(parent) = parent.or_else(Inheritance::current)
        && !parent.is_confined_like(wanted)
    {
        return Err(failed(
            "no keeper has this client's namespaces, groups and seccomp filters, so the session \
             would not have them either. Close the sessions of other such clients, and start this \
             one again",
        ));
    }
    let Some(keeper) = keeper else {
        let process = Process { pty: Pty::spawn(launch).map_err(failed)?, memory: None, age: None };
        return Ok(Running { process, notes: None, claim: None });
    };
    let label = serde_json::to_string(label).expect("it is plain data");
    Ok(Running::of(keeper.start(launch, inheritance, label).map_err(failed)?, None))
}

/// Takes over a session that an earlier host has left with a keeper. This blocks.
pub(super) fn inherit(host: &Arc<Host>, kept: Kept) -> Result<(), ErrorCode> {
    let mut label =
        serde_json::from_str(&kept.label).unwrap_or_else(|_| Label::unknown(host, &kept.label));
    host.session_ids.note_in_use(label.id);
    if host.session(label.id).is_some() {
        // Its keeper was out of reach when this host started.
        label.id = host.session_ids.next();
    }
    let age = Some(kept.age);
    let options = options(&host.settings.current().settings);
    // Its notes say whether it is private.
    let hosted =
        host_session(host, label, Running::of(kept, age), options, Visibility::ByAccess, None);
    hosted.map(drop).map_err(|error| error.code)
}

fn options(settings: &Settings) -> Options {
    // These hold until a viewer tells its own. Without one, no desktop says that it prefers light.
    let palette = settings.theme.colors(true).palette;
    let mut terminal = oriel_vt::Options {
        palette,
        cell_pixels: oriel_render::CAPTURE_CELL,
        ..Default::default()
    };
    apply_settings(&mut terminal, settings);
    let model = ModelOptions {
        terminal,
        recorder_bytes: settings.recorder_bytes,
        stall: Duration::from_secs_f64(settings.stall_seconds),
        ..ModelOptions::default()
    };
    Options { model, ..Options::default() }
}

/// Makes a session of a running program, and gives it to the host.
fn host_session(
    host: &Arc<Host>,
    label: Label,
    running: Running,
    mut options: Options,
    visibility: Visibility,
    reservation: Option<Arc<Reservation>>,
) -> Result<Arc<Hosted>, Error> {
    let Label { id, nonce, name, profile, ssh_profile, desktop, origin } = label;
    let forwarder =
        Arc::new(Forwarder { host: host.clone(), id, early: Mutex::new(Some(Vec::new())) });
    let listener = forwarder.clone();
    options.listener = Some(Box::new(move |time, event| listener.pass_on(time, event)));
    let notes = Arc::new(Notes::new(running.notes));
    let exposure = Arc::new(Exposure::kept_in(&notes, origin.owner()));
    if visibility == Visibility::Private {
        exposure.make_private();
    }
    let session = Session::of(origin, running.process, options).map_err(failed)?;
    if let Some(Loss::Screen(why)) = session.loss() {
        tracing::warn!("the screen and history of {id} are lost: {why}");
        // Lines and commands are numbered afresh.
        notes.forget_all();
    }
    let claim = running.claim;
    let hosted = Arc::new(Hosted {
        id,
        nonce,
        name,
        profile,
        ssh_profile,
        desktop,
        exposure,
        session,
        notes,
        claim,
    });
    host.adopt(&hosted, reservation);
    forwarder.open();
    Ok(hosted)
}

/// Passes a session's events to the host. Until the host has the session, they are held back, so
/// that nobody hears of a session that they cannot find.
struct Forwarder {
    host: Arc<Host>,
    id: SessionId,
    early: Mutex<Option<Vec<(Duration, Event)>>>,
}

impl Forwarder {
    fn pass_on(&self, time: Duration, event: Event) {
        match &mut *lock(&self.early) {
            Some(early) => early.push((time, event)),
            None => self.host.pass_on(self.id, time, event),
        }
    }

    fn open(&self) {
        let mut early = lock(&self.early);
        for (time, event) in early.take().unwrap_or_default() {
            self.host.pass_on(self.id, time, event);
        }
    }
}

fn failed(reason: impl Display) -> Error {
    ErrorCode::SpawnFailed.with(one_line(&reason.to_string(), 1000))
}

fn find_profile<'a>(current: &'a Current, name: &str) -> Result<&'a Profile, Error> {
    let profile = current.settings.profile(name);
    if profile.is_some_and(|profile| profile.panes.is_some()) {
        let first = format!("{name}/1");
        return Err(failed(format!(
            "the profile {name:?} has several panes; name one, as in {first:?}"
        )));
    }
    profile.ok_or_else(|| {
        let names: Vec<_> = current.settings.profiles.keys().collect();
        let mistake = current.mistake.as_deref().map(|why| format!(" ({why})")).unwrap_or_default();
        let name = one_line(name, 80);
        ErrorCode::SpawnFailed
            .with(format!("there is no profile {name:?}; the settings have {names:?}{mistake}"))
    })
}

/// The directory in which a session starts.
fn directory(client: &Client, spawn: &Spawn, profile: Option<&Profile>) -> PathBuf {
    let named_home = client.environment.get("HOME").map(PathBuf::from);
    let home = named_home.or_else(std::env::home_dir).unwrap_or_default();
    // An application that is opened from the Dock starts in `/`.
    let from_dock = |cwd: &PathBuf| cfg!(target_os = "macos") && cwd.parent().is_none();
    let base = client.cwd.clone().filter(|cwd| !from_dock(cwd)).unwrap_or_else(|| home.clone());
    let cwd = match spawn.cwd.as_ref().or(profile.and_then(|profile| profile.cwd.as_ref())) {
        Some(cwd) => cwd.strip_prefix("~").map_or_else(|_| base.join(cwd), |rest| home.join(rest)),
        None => {
            let mut candidates = spawn.inherited_cwd.clone().into_iter().chain([base]);
            candidates.find(|cwd| cwd.is_dir()).unwrap_or(home)
        }
    };
    without_detours(&cwd)
}

/// Takes out each `dir/..`. After a link it stays, since there it leads to the parent of the target.
fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for part in path.components() {
        let is_detour = part == Component::ParentDir
            && direct.file_name().is_some()
            && direct.symlink_metadata().is_ok_and(|found| found.is_dir());
        if is_detour {
            direct.pop();
        } else {
            direct.push(part);
        }
    }
    direct
}
