//! Sessions come and go by the thousand, and leave nothing behind.

use oriel_test_support::{Instance, McpClient, json, wait_until};

use crate::probe::Host;

/// Spawns and closes sessions that end in every way: by themselves, on a hang-up, with a job, and never started.
fn churn(mcp: &mut McpClient, count: usize) {
    let commands = [
        json!(["true"]),
        json!(["cat"]),
        json!(["sh", "-c", "sleep 600 & seq 200; wait"]),
        json!(["no-such-program"]),
    ];
    for _ in 0..count / 16 {
        let spawn = |command| mcp.begin_call("spawn_session", json!({ "command": command }));
        let spawns: Vec<_> = commands.iter().cycle().take(16).map(spawn).collect();
        let spawned: Vec<_> = spawns
            .into_iter()
            .map(|call| mcp.finish_call(call))
            .filter(|result| !result.is_error)
            .collect();
        assert_eq!(spawned.len(), 12);
        let close = |result: &oriel_test_support::ToolResult| {
            mcp.begin_call("close_session", json!({ "session": result.json["session"] }))
        };
        let closes: Vec<_> = spawned.iter().map(close).collect();
        closes.into_iter().for_each(|call| assert!(!mcp.finish_call(call).is_error));
    }
}

/// `ORIEL_SOAK` sets the number of spawns.
#[test]
fn spawns_and_closes_leave_no_descriptor_thread_zombie_or_memory() {
    let count = std::env::var("ORIEL_SOAK").map_or(2000, |count| count.parse().unwrap());
    let oriel = Instance::open();
    // A session that stays keeps the host from exiting while it is measured.
    oriel.spawn(&["cat"]);
    let host = Host::of(&oriel);
    let (descriptors, threads) = (host.descriptors(), host.threads());

    let mut mcp = oriel.mcp_json();
    churn(&mut mcp, count / 2);
    let halfway = host.memory("RssAnon");
    churn(&mut mcp, count / 2);
    let growth = host.memory("RssAnon").saturating_sub(halfway);
    drop(mcp);

    assert!(growth < 4096, "the second half added {growth} KiB");
    wait_until("every child to be reaped", || Host(oriel.keeper_pids()[0]).children() == 1);
    wait_until("descriptors to be closed", || host.descriptors() <= descriptors);
    wait_until("threads to end", || host.threads() <= threads);
    host.assert_well(&oriel);
}
