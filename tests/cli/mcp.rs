//! `oriel mcp` as a client sees it.

use oriel_test_support::{Instance, McpClient, Value, json, run_with_input, wait_until};

#[test]
fn the_catalog_is_short_and_its_hints_are_true() {
    let oriel = Instance::new();
    let mut mcp = oriel.mcp();
    assert_eq!(mcp.info["protocolVersion"], "2025-06-18");
    assert!(mcp.info["instructions"].as_str().unwrap().starts_with("Oriel is"));
    let list = mcp.request("tools/list", json!({}));
    assert!(list.to_string().len() <= 12_000, "{} bytes", list.to_string().len());
    let tools = list["result"]["tools"].as_array().unwrap();
    let read_only = tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    let names: Vec<_> = read_only.map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(
        names.join(" "),
        "list_sessions get_session_status read_screen read_scrollback wait_for_events wait_for capture_screen"
    );
    assert_eq!(oriel.host_pid(), None, "listing needs no host");
}

#[test]
fn the_2026_revision_needs_no_handshake() {
    let oriel = Instance::open();
    let mut mcp = McpClient::start(oriel.command().arg("mcp"));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "modern-client", "version": "1" },
    });
    let found = mcp.request("server/discover", json!({ "_meta": meta }));
    assert!(found["result"]["instructions"].is_string(), "{found}");
    let call = mcp.send(
        "tools/call",
        json!({ "name": "spawn_session", "arguments": { "command": ["cat"] }, "_meta": meta }),
    );
    assert!(!mcp.finish_call(call).is_error);
    assert!(oriel.journal()[0]["caller"].as_str().unwrap().contains("modern-client"));
}

#[test]
fn a_model_gets_text_and_a_program_gets_what_ctl_gets() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["sh", "-c", "echo héllo; exec cat"]);
    oriel.wait_for_text(&session, "héllo");
    let arguments = json!({ "session": session });
    let text = oriel.mcp().call("read_screen", arguments.clone());
    assert!(text.text.contains("héllo") && text.json.is_null(), "{text:?}");
    assert_eq!(
        oriel.mcp_json().call("read_screen", arguments.clone()).json,
        oriel.call("read_screen", arguments)
    );

    let picture = oriel.mcp().call("capture_screen", json!({ "session": session, "inline": true }));
    let image = &picture.raw["content"][1];
    assert!(
        image["mimeType"] == "image/png"
            && image["data"].as_str().unwrap().starts_with("iVBORw0KGgo")
    );
    assert_eq!(oriel.ctl(&["capture-screen", &session, "--inline"])["image"], image["data"]);
}

#[test]
fn unknown_tools_arguments_and_lines_leave_the_server_working() {
    let oriel = Instance::open();
    let mut mcp = oriel.mcp();
    mcp.send_line("{ not JSON");
    for (tool, arguments) in [
        ("no_such_tool", json!({})),
        ("read_metadata", json!({ "session": "s1" })),
        ("list_sessions", json!({ "all": 1 })),
    ] {
        let result = mcp.try_call(tool, arguments);
        assert!(result.is_error && result.text.starts_with("invalid_request: "), "{result:?}");
    }
    mcp.call("list_sessions", json!({}));
}

fn endless_command(oriel: &Instance) -> Value {
    json!({ "session": oriel.spawn(&[]), "command": "sleep 600", "timeout_ms": 280_000 })
}

#[test]
fn a_wait_reports_progress_delays_no_other_call_and_can_be_cancelled() {
    let oriel = Instance::open();
    let (mut mcp, arguments) = (oriel.mcp(), endless_command(&oriel));
    let wait = mcp.send(
        "tools/call",
        json!({ "name": "run_command", "arguments": arguments, "_meta": { "progressToken": "p" } }),
    );
    let progress = mcp.receive(|message| message["method"] == "notifications/progress");
    assert!(
        progress["params"]["progressToken"] == "p"
            && progress["params"]["progress"].as_f64() > Some(0.0)
    );
    mcp.call("list_sessions", json!({}));

    mcp.notify("notifications/cancelled", json!({ "requestId": wait }));
    let session = arguments["session"].as_str().unwrap();
    wait_until("the host to journal the call", || {
        oriel.journal().iter().any(|entry| entry["tool"] == "run_command")
    });
    assert_eq!(
        oriel.wait_for_status(session, "running")["foreground"],
        "sleep",
        "cancelling ends only the wait"
    );
    mcp.call("send_input", json!({ "session": session, "keys": ["ctrl+c"] }));
    assert!(mcp.call("run_command", json!({ "session": session })).text.contains("130"));
}

#[test]
fn the_server_ends_with_its_input_even_during_a_wait() {
    let oriel = Instance::open();
    let (mut mcp, arguments) = (oriel.mcp(), endless_command(&oriel));
    mcp.begin_call("run_command", arguments.clone());
    oriel.wait_for_status(arguments["session"].as_str().unwrap(), "running");
    // The wait would outlast the patience of `close`.
    assert_eq!(mcp.close(), 0);
    assert_eq!(run_with_input(oriel.command().arg("mcp"), b"").success(), "");
}
