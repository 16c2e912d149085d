//! Another machine at the usual size and at ten times that, over a link of 10 MB/s and 50 ms.

use oriel_protocol::SessionId;
use oriel_protocol::viewer::{ToHost, ToViewer};
use oriel_screen::Position;
use oriel_test_support::{TwoMachines, Viewer, run as run_command};
use serde_json::json;

use super::remote::{Client, ECHOING, SIZE, machines_at, random_file};
use super::table::{Measurement, compare, median_time, milliseconds};
use super::{Bench, read};

const ROUND_TRIP_MS: u64 = 50;
const RATE: u64 = 10_000_000;

fn machines_with(setting: &str) -> TwoMachines {
    let machines = machines_at(ROUND_TRIP_MS, Some(RATE));
    for instance in [&machines.local, &machines.remote] {
        instance.write_settings(&format!("{setting}\n{}", read(&instance.settings())));
        instance.run(&["host", "restart"]).success();
    }
    machines.wait_for_link();
    machines
}

/// Starts a session there, behind the link's back, that prints `lines` of the stream and `READY`.
fn print_there(bench: &Bench, machines: &TwoMachines, lines: usize) -> SessionId {
    let file = machines.remote.home().join("lines");
    if !file.exists() {
        let stream = read(&bench.stream("color"));
        let text: String = stream.split_inclusive('\n').cycle().take(lines).collect();
        machines.remote.write("lines", text);
    }
    let command = ["sh", "-c", &format!("cat {}; {ECHOING}", file.display())];
    let spawn = json!({ "command": command, "cols": SIZE.cols, "rows": SIZE.rows });
    let session = machines.remote.call("spawn_session", spawn)["session"].take();
    let session = session.as_str().unwrap();
    machines.remote.wait_for_text(session, "READY");
    format!("box:{session}").parse().unwrap()
}

fn show(viewer: &mut Viewer, session: SessionId) {
    viewer.send(&ToHost::View { panes: vec![(session, SIZE)], cell_pixels: (9, 20) });
}

fn sessions(bench: &Bench, count: usize) -> Vec<Measurement> {
    let machines = machines_with("max_agent_sessions = 1000");
    let sessions: Vec<_> = (0..count).map(|_| print_there(bench, &machines, 200)).collect();
    let session = sessions[count - 1];
    let shown = milliseconds(|| {
        machines.local.run(&["host", "restart"]).success();
        let mut viewer = Viewer::connect(&machines.local);
        show(&mut viewer, session);
        viewer.wait_for_text(session, "READY");
    });
    let mut caller = machines.local.mcp_json();
    let list = median_time(5, || caller.call("list_sessions", json!({})));
    vec![
        Measurement::new("20 or 200 sessions: from a restart until a pane shows", shown),
        Measurement::new("`list_sessions`", list),
        Measurement::new("A key's echo", Client::start(&machines, "oriel", ECHOING).echo_time()),
    ]
}

fn history(bench: &Bench, lines: usize) -> Vec<Measurement> {
    let machines = machines_with("scrollback_lines = 1000000");
    let session = print_there(bench, &machines, lines);
    let mut viewer = Viewer::connect(&machines.local);
    let fetched = milliseconds(|| {
        show(&mut viewer, session);
        viewer.receive(|_, message| {
            let ToViewer::Frames(frames) = message else { return None };
            let held = frames.last()?.history.clone();
            (held.start == 0 && held.end + u64::from(SIZE.rows) > lines as u64).then_some(())
        });
    });
    let searched = median_time(3, || {
        let pattern = "no such text".into();
        let from = Position::start_of(0);
        viewer.send(&ToHost::Find { session, pattern, from, backwards: true });
        viewer.receive(|_, message| matches!(message, ToViewer::Found { .. }).then_some(()));
    });
    vec![
        Measurement::new("100,000 or 1,000,000 lines: until all have arrived", fetched),
        Measurement::new("A search through them", searched),
    ]
}

fn upload(megabytes: usize) -> Vec<Measurement> {
    let machines = machines_at(ROUND_TRIP_MS, Some(RATE));
    let file = random_file(&machines, megabytes);
    let mut client = Client::start(&machines, "oriel", ECHOING);
    let dropped = milliseconds(|| {
        client.drop_file(&file);
        client.wait_for("uploads/");
    });
    let mut ssh = machines.remote.program("sh");
    ssh.args(["-c", &format!("exec {} 'cat >~/copy' <{}", machines.sshd.login, file.display())]);
    let copied = milliseconds(|| run_command(&mut ssh).success());
    vec![
        Measurement::new("10 or 100 MB: dropped on a pane", dropped),
        Measurement::new("The same through `ssh` and `cat`, with its login", copied),
    ]
}

pub fn run(bench: &Bench) {
    compare(bench, "Another machine, ms", &["usual", "ten times"], |size| {
        let scale = if size == "usual" { 1 } else { 10 };
        [sessions(bench, 20 * scale), history(bench, 100_000 * scale), upload(10 * scale)].concat()
    });
}
