//! One test of vim, from start to verdict, beside tui-test and VHS.
//!
//! It has five steps: wait for the file, type a command, wait for its answer, compare the screen with a
//! golden, and quit.

use std::process::Command;

use oriel_test_support::run;

use super::process::quietly;
use super::table::{Measurement, compare, milliseconds};
use super::{Bench, read};

const VIM: [&str; 9] = ["vim", "-u", "NONE", "-i", "NONE", "-N", "-n", "-M", "notes"];

const STEPS: &str = "\
wait first line
text :echo 6 * 7
keys enter
wait ^42
check golden.txt
text :quit
keys enter
exit-code 0
";

const TUI_TEST: &str = r#"
import asyncio, sys
from tui_test import TuiTest

async def test():
    async with TuiTest.ephemeral() as terminal:
        await terminal.run(*sys.argv[2:], cols=80, rows=24)
        await terminal.get_by_text("first line").expect()
        await terminal.submit(":echo 6 * 7")
        await terminal.get_by_text("42").expect()
        await terminal.expect_snapshot("golden", update=sys.argv[1] == "Update")
        await terminal.submit(":quit")
        await terminal.wait_exit()

asyncio.run(test())
"#;

/// VHS starts a shell, and leaves the comparison of its text to the caller.
fn tape() -> String {
    let vim = VIM.join(" ");
    format!(
        "Output vhs.txt\nSet TypingSpeed 0\nType \"{vim}\"\nEnter\nWait+Screen /first line/\n\
         Type \":echo 6 * 7\"\nEnter\nWait+Screen /42/\nType \":quit\"\nEnter\nWait\n"
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Golden {
    Update,
    Compare,
}

fn command(bench: &Bench, name: &str, golden: Golden) -> Command {
    let mut command;
    match name {
        "oriel" => {
            command = bench.scratch.command();
            command.args([
                "record",
                "-o",
                "test.cast",
                "--size",
                "80x24",
                "--script",
                "test.steps",
            ]);
            command.args((golden == Golden::Update).then_some("--update")).arg("--").args(VIM);
        }
        "tui-test" => {
            command = bench.scratch.program("python3");
            command.args(["-c", TUI_TEST, &format!("{golden:?}")]).args(VIM);
        }
        _ => {
            command = bench.scratch.program("vhs");
            command.arg("test.tape");
            // SAFETY: the call has no preconditions.
            if unsafe { libc::geteuid() } == 0 {
                // Chromium does not start as root otherwise.
                command.env("VHS_NO_SANDBOX", "true");
            }
        }
    }
    command
}

pub fn five_steps(bench: &Bench) {
    bench.scratch.write("notes", "first line\nsecond line\n");
    bench.scratch.write("test.steps", STEPS);
    bench.scratch.write("test.tape", tape());
    let mut contenders = bench.contenders(&["oriel", "vhs"]);
    // With no Chromium, VHS would download one.
    if oriel_test_support::find_program("chromium").is_none() && contenders.contains(&"vhs") {
        println!("(vhs needs chromium)");
        contenders.retain(|&name| name != "vhs");
    }
    if run(bench.scratch.program("python3").args(["-c", "import tui_test"])).code != 0 {
        println!("(python3 does not have tui-test)");
    } else if bench.is_wanted("tui-test") {
        contenders.insert(contenders.len().min(1), "tui-test");
    }
    for name in &contenders {
        quietly(&mut command(bench, name, Golden::Update));
    }
    compare(bench, "A test of five steps, ms", &contenders, |name| {
        let time = milliseconds(|| quietly(&mut command(bench, name, Golden::Compare)));
        if name == "vhs" {
            assert!(read(&bench.scratch.home().join("vhs.txt")).contains("\n42"));
        }
        vec![Measurement::new("vim, from start to verdict", time)]
    });
}
