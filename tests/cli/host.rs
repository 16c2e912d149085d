//! Finding, starting and talking to the host.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;

use oriel_protocol::handshake::{Greeting, Hello, Role, VERSION};
use oriel_test_support::{
    ALL_ACCESS, Instance, McpClient, PATIENCE, Running, Viewer, is_alive, json, run, signal,
    wait_until,
};

fn sessions(oriel: &Instance) -> usize {
    oriel.call("list_sessions", json!({}))["sessions"].as_array().unwrap().len()
}

/// Sends bytes to one of the instance's sockets, and gives all that comes back before it is closed.
fn exchange(oriel: &Instance, socket: &str, bytes: &[u8], then: Option<Shutdown>) -> Vec<u8> {
    let mut stream = UnixStream::connect(oriel.state().join(socket)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    _ = stream.write_all(bytes);
    _ = then.map(|how| stream.shutdown(how));
    let mut answer = Vec::new();
    if let Err(error) = stream.read_to_end(&mut answer) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset, "the host should hang up");
    }
    answer
}

fn greeting(version: u32, pid: u32) -> Vec<u8> {
    [&b"ORIELIPC"[..], &version.to_le_bytes(), &pid.to_le_bytes()].concat()
}

#[test]
fn status_and_stop_follow_the_process() {
    let oriel = Instance::open();
    assert_eq!((oriel.run(&["host", "status"]).code, oriel.host_pid()), (1, None));
    assert_eq!(oriel.run(&["host", "stop"]).success(), "not running\n");
    let session = oriel.spawn(&["sh", "-c", "echo $$ started; exec sleep 600"]);
    let job = oriel.wait_for_text(&session, "started").split(' ').next().unwrap().parse().unwrap();
    let pid = oriel.host_pid().unwrap();
    assert!(oriel.run(&["host", "status"]).success().contains(&format!("pid {pid}")));
    assert_eq!(oriel.run(&["host", "stop", "--json"]).json()["pid"], pid);
    wait_until("the host and its session to end", || !is_alive(pid) && !is_alive(job));
}

#[test]
fn clients_that_start_at_once_get_one_host() {
    for _ in 0..3 {
        let oriel = Instance::open();
        std::thread::scope(|scope| {
            (0..6).for_each(|_| drop(scope.spawn(|| oriel.spawn(&["cat"]))))
        });
        assert_eq!(sessions(&oriel), 6);
    }
}

#[test]
fn stale_sockets_heal() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    let killed = oriel.host_pid().unwrap();
    signal(killed, "KILL");
    wait_until("the host to end", || !is_alive(killed));
    assert!(
        oriel.state().join("viewer.sock").exists() && oriel.state().join("agent.sock").exists()
    );
    assert_eq!(oriel.host_pid(), None);
    let session = oriel.spawn(&["echo", "healed"]);
    oriel.wait_for_text(&session, "healed");
}

#[test]
fn only_this_user_can_reach_the_host() {
    let oriel = Instance::open();
    std::fs::create_dir(oriel.state()).unwrap();
    std::fs::set_permissions(oriel.state(), PermissionsExt::from_mode(0o777)).unwrap();
    oriel.spawn(&["cat"]);
    assert_eq!(oriel.state().metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[cfg(target_os = "linux")]
#[test]
fn the_host_has_only_local_sockets() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    let process = format!("/proc/{}", oriel.host_pid().unwrap());
    let tables = ["tcp", "tcp6", "udp", "udp6"]
        .map(|name| std::fs::read_to_string(format!("{process}/net/{name}")));
    let networked: Vec<_> = tables
        .iter()
        .flatten()
        .flat_map(|table| table.lines())
        .filter_map(|row| row.split_whitespace().nth(9))
        .collect();
    let links = std::fs::read_dir(format!("{process}/fd"))
        .unwrap()
        .filter_map(|entry| entry.ok()?.path().read_link().ok());
    let inodes: Vec<_> = links
        .filter_map(|link| Some(link.to_str()?.strip_prefix("socket:[")?.replace(']', "")))
        .collect();
    assert!(
        inodes.len() >= 2 && !inodes.iter().any(|inode| networked.contains(&&**inode)),
        "{inodes:?}"
    );
}

#[test]
fn a_client_with_only_home_and_path_reaches_the_same_host_and_access() {
    let oriel = Instance::new();
    let at_home = |arguments: &[&str], desktop: bool| {
        let mut command = oriel.command();
        let places = ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "TMPDIR"];
        let places = places.iter().filter(|_| desktop).map(|name| (name, oriel.oriel_home()));
        run(command.env_remove("ORIEL_HOME").envs(places).args(arguments))
    };
    at_home(&["access", "observe=shared", "act=shared"], true).success();
    let spawned = at_home(&["ctl", "spawn-session", "--name", "shared-by-both", "cat"], true);
    let listed = at_home(&["ctl", "list-sessions"], false);
    at_home(&["host", "stop"], false).success();
    assert!(listed.stdout.contains("shared-by-both"), "{spawned:?} {listed:?}");
}

#[test]
fn a_home_too_long_for_a_socket_path_works() {
    let oriel = Instance::new();
    let settings = oriel.write(&format!("{}/config.toml", "long name ".repeat(15)), ALL_ACCESS);
    let far = |arguments: &[&str]| {
        run(oriel.command().env("ORIEL_HOME", settings.parent().unwrap()).args(arguments))
    };
    let spawned = far(&["ctl", "spawn-session", "cat"]);
    assert!(far(&["host", "stop"]).success().starts_with("stopped"));
    spawned.success();
}

#[test]
fn the_host_outlives_the_client_that_started_it_and_keeps_its_environment_from_others() {
    let oriel = Instance::open();
    let mut first = McpClient::connect(
        oriel.command().args(["mcp", "--json"]).env("API_KEY", "first").process_group(0),
    );
    let script = ["sh", "-c", "echo key=$API_KEY.; exec cat"];
    let own = first.call("spawn_session", json!({ "command": script })).json["session"]
        .as_str()
        .unwrap()
        .to_owned();
    run(oriel.program("sh").args(["-c", &format!("kill -s KILL -- -{}", first.pid())])).success();
    wait_until("the server to end", || !is_alive(first.pid()));
    oriel.wait_for_text(&own, "key=first.");
    oriel.wait_for_text(&oriel.spawn(&script), "key=.");
}

#[test]
fn malformed_packets_end_only_their_own_connection() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["cat"]);
    let (pid, mut person) = (oriel.host_pid(), Viewer::connect(&oriel));
    for (socket, role) in
        [("agent.sock", Role::Agent), ("viewer.sock", Role::Attach), ("viewer.sock", Role::Control)]
    {
        let hello = Greeting::with(&Hello { env: Vec::new(), ..Hello::new(role) });
        exchange(&oriel, socket, b"GET / HTTP/1.1\r\nHost: oriel\r\n\r\n", None);
        for start in [greeting(VERSION, std::process::id()), hello] {
            // Too long, then no known message: the host hangs up. Then cut short by the client.
            exchange(&oriel, socket, &[&start[..], &[0xff; 4]].concat(), None);
            exchange(&oriel, socket, &[&start[..], &[3, 0, 0, 0, 0xff, 0xff, 0xff]].concat(), None);
            exchange(
                &oriel,
                socket,
                &[&start[..], &[200, 0, 0, 0, 1]].concat(),
                Some(Shutdown::Write),
            );
        }
    }
    let session_id = session.parse().unwrap();
    person.view(session_id);
    person.type_text(session_id, "unharmed");
    oriel.wait_for_text(&session, "unharmed");
    assert_eq!(oriel.host_pid(), pid);
    assert!(!oriel.host_log().contains("panicked"), "{}", oriel.host_log());
}

#[test]
fn the_log_says_why_a_connection_failed_quotes_no_input_and_stays_bounded() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    assert_eq!(oriel.host_log(), "", "ordinary connections leave no lines");
    let log = oriel.state().join("host.log");
    std::fs::write(&log, "an old line\n".repeat(50_000)).unwrap();

    let hello = Greeting::with(&Hello { env: Vec::new(), ..Hello::new(Role::Attach) });
    exchange(&oriel, "viewer.sock", &[&hello[..], b"\x07\0\0\0\x7fsecret"].concat(), None);
    exchange(&oriel, "agent.sock", &greeting(VERSION + 1, std::process::id()), None);
    wait_until("both reasons", || {
        ["a malformed packet", "version_mismatch"].iter().all(|why| oriel.host_log().contains(why))
    });
    let text = oriel.host_log();
    assert!(text.lines().count() == 2 && !text.contains("secret"), "{text:.2000}");
    assert!(log.with_extension("old.log").exists());
}

#[test]
fn a_client_of_another_version_learns_the_hosts_and_harms_nothing() {
    let oriel = Instance::open();
    oriel.spawn(&["cat"]);
    for socket in ["agent.sock", "viewer.sock"] {
        let answer = exchange(&oriel, socket, &greeting(VERSION + 1, std::process::id()), None);
        let host = Greeting::parse(*answer.first_chunk().unwrap()).unwrap();
        assert_eq!((host.version, Some(host.pid)), (VERSION, oriel.host_pid()));
    }
    assert_eq!(sessions(&oriel), 1);
}

#[test]
fn a_host_of_another_version_is_explained_and_can_be_stopped() {
    another_version_is_explained_and_can_be_stopped(1, "cannot hand its sessions over");
    another_version_is_explained_and_can_be_stopped(VERSION + 1, "This program is the older one");
}

fn another_version_is_explained_and_can_be_stopped(version: u32, advice: &str) {
    let oriel = Instance::open();
    let mut old_host = Running::start(oriel.program("sleep").arg("600"));
    let greeting = greeting(version, old_host.id());
    std::fs::create_dir(oriel.state()).unwrap();
    let listener = UnixListener::bind(oriel.state().join("viewer.sock")).unwrap();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|mut client| drop(client.write_all(&greeting)))
    });

    oriel.run(&["ctl", "list-sessions"]).assert_fails(1, "oriel host stop");
    oriel.run(&["attach", "--list"]).assert_fails(1, advice);
    let mcp = oriel.mcp().try_call("list_sessions", json!({}));
    assert!(mcp.is_error && mcp.text.starts_with("version_mismatch: "), "{mcp:?}");
    let doctor = oriel.run(&["doctor"]);
    assert!(doctor.code == 1 && doctor.stdout.contains("version_mismatch"), "{doctor:?}");
    assert!(is_alive(old_host.id()));
    oriel.run(&["host", "stop"]).success();
    std::fs::remove_dir_all(oriel.state()).unwrap();
    assert_eq!(old_host.finish(), -1);
}
