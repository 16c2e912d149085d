//! Output and requests at their worst meet limits, in bounded memory and time.

use oriel_protocol::viewer::ToHost;
use oriel_screen::Size;
use oriel_test_support::{Instance, Viewer, json};

use crate::probe::Host;

/// The most that one session's worst output may add to the host's peak memory, in KiB.
const ALLOWANCE: u64 = 48 << 10;

/// Plays `piece` many times over in a session that never reads its input.
fn survives(start: &[u8], piece: &[u8], total: usize) {
    let oriel = Instance::open();
    let host = Host::of(&oriel);
    let before = host.memory("VmHWM");
    let body = piece.repeat(total.min(1 << 20).div_ceil(piece.len()));
    let repeats = total.div_ceil(body.len());
    oriel.write("start", start);
    oriel.write("body", body);
    // CAN abandons an open sequence, and RIS resets the terminal.
    let script = format!(
        r"stty raw -echo; cat start; for _ in $(seq {repeats}); do cat body; done; printf '\030\033\\\033c%s' recovered; exec sleep 600"
    );
    let session = oriel.spawn(&["sh", "-c", &script]);
    oriel.wait_for_text(&session, "recovered");
    let growth = host.memory("VmHWM") - before;
    assert!(growth < ALLOWANCE, "the host grew by {growth} KiB");
    host.assert_well(&oriel);
}

#[test]
fn random_bytes() {
    let mut random = fastrand::Rng::with_seed(3);
    let alphabet = b"\x1b\x1b\x1b[[[]P_;;:?$ 0123456789hlmrsHJKLMXb@\r\n\x07";
    let byte =
        || if random.bool() { random.u8(..) } else { alphabet[random.usize(..alphabet.len())] };
    survives(b"", &std::iter::repeat_with(byte).take(1 << 20).collect::<Vec<_>>(), 1 << 20);
}

#[test]
fn an_endless_escape_string() {
    survives(b"\x1b]52;c;", b"QUFB", 64 << 20);
}

#[test]
fn endless_parameters_and_combining_marks() {
    survives(b"\x1b[", b"1;", 4 << 20);
    survives(b"a", "\u{301}".as_bytes(), 4 << 20);
}

#[test]
fn huge_counts() {
    let sequences = "@ABCDEFGILMPSTXZbde".chars().map(|action| format!("x\x1b[2147483647{action}"));
    survives(b"", sequences.collect::<String>().as_bytes(), 4 << 10);
}

#[test]
fn queries_whose_answers_are_never_read() {
    survives(b"", b"\x1b[c\x1b[>q\x1b[6n\x1b]4;1;?;2;?;3;?;4;?\x1b\\", 4 << 20);
}

#[test]
fn bells_titles_marks_and_reports() {
    let noise = b"\x07\x1b]2;t\x07\x1b]9;n\x07\x1b]133;A\x07\x1b]133;C\x07\x1b]133;D;1\x07\x1b]7501;state=working\x07";
    survives(b"", noise, 1 << 20);
}

#[test]
fn a_long_link_over_a_screen_of_alternating_colours_reaches_a_viewer() {
    let oriel = Instance::open();
    let uri = format!("https://example.org/{}", "x".repeat(3980));
    let cells = "\x1b[31ma\x1b[32mb".repeat(200 * 99);
    oriel.write("screen", format!("\x1b]8;;{uri}\x07{cells}\x1b[mthe end"));
    let size = Size { cols: 400, rows: 100 };
    let mut person = Viewer::connect(&oriel);
    let mut launch = Viewer::launch(&["sh", "-c", "cat screen; exec cat"]);
    launch.size = size;
    let session = person.spawn(launch, None);
    oriel.call("wait_for", json!({ "session": session, "pattern": "the end" }));
    person.send(&ToHost::View { panes: vec![(session, size)], cell_pixels: (9, 20) });
    let screen = person.wait_for_text(session, "the end");
    let spans = screen.rows.iter().flat_map(|row| row.spans());
    let linked = spans.filter(|(_, span)| span.link.as_ref().is_some_and(|link| link.uri == uri));
    assert_eq!(linked.count(), 400 * 99 + 1);
}

#[test]
fn costly_patterns_are_refused_or_finish() {
    let oriel = Instance::open();
    let host = Host::of(&oriel);
    let session = oriel.spawn(&["sh", "-c", "seq -f %0200g 500 | tr 0-9 a; echo ready; exec cat"]);
    oriel.wait_for_text(&session, "ready");
    for pattern in [r"(\w{1000}){1000}".to_owned(), "(".repeat(5000), "a|".repeat(500_000)] {
        let refusal = oriel
            .try_call("read_scrollback", json!({ "session": session, "pattern": pattern }))
            .unwrap_err();
        assert!(
            refusal.starts_with("limit_exceeded: ") || refusal.starts_with("invalid_request: "),
            "{refusal:.200}"
        );
        assert!(refusal.len() < 2000, "the refusal has {} bytes", refusal.len());
    }
    // This takes a backtracking engine for ever.
    assert_eq!(
        oriel.call("read_scrollback", json!({ "session": session, "pattern": "(a+)+b" }))["lines"],
        json!([])
    );
    host.assert_well(&oriel);
}

#[test]
fn extreme_arguments_get_a_result_or_a_refusal() {
    let oriel = Instance::open();
    let (host, mut mcp) = (Host::of(&oriel), oriel.mcp());
    let session = oriel.spawn(&[]);
    oriel.call("run_command", json!({ "session": session, "command": "seq 100" }));
    for tool in oriel_protocol::tools::Tool::offered(oriel_protocol::Front::Mcp)
        .filter(|tool| tool.name != "close_session")
    {
        let (_, schema) = tool.describe(oriel_protocol::Front::Mcp);
        let properties = schema["properties"].as_object().unwrap();
        for (name, property) in properties.iter().filter(|(name, _)| *name != "timeout_ms") {
            let values = match property["type"].as_str().unwrap() {
                "integer" => vec![json!(0), json!(u64::MAX), json!(i64::MIN), json!(u32::MAX)],
                "number" => vec![json!(1e308), json!(-1e308), json!(-0.0)],
                "string" => vec![json!(""), json!("\0"), json!("é".repeat(100_000))],
                "array" => vec![json!([]), json!([""])],
                _ => continue,
            };
            for value in values {
                let mut arguments = json!({ "session": session, "timeout_ms": 0, "cols": 80, "rows": 24, "pattern": "5" });
                arguments.as_object_mut().unwrap().retain(|name, _| properties.contains_key(name));
                arguments[name] = value;
                let result = mcp.try_call(tool.name, arguments);
                assert!(
                    !result.text.starts_with("host_unavailable"),
                    "{} {name}: {}",
                    tool.name,
                    result.text
                );
                assert!(
                    result.text.len() < 32_000,
                    "{} {name} gave {} bytes",
                    tool.name,
                    result.text.len()
                );
            }
        }
    }
    let refusal =
        mcp.try_call("send_input", json!({ "session": session, "text": "x".repeat(9 << 20) }));
    assert!(refusal.text.starts_with("limit_exceeded: "), "{:.200}", refusal.text);
    host.assert_well(&oriel);
}
