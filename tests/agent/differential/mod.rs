//! Random commands in bash, zsh and fish, among disturbances, compared with their known truth.
//!
//! The same runs in shells that Oriel did not start, which `routes` lists.
//!
//! `ORIEL_SEEDS=FIRST..END` runs other seeds, or many more. Each seed is one session of 50 commands.

mod commands;
mod prompts;
mod routes;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use oriel_test_support::{Instance, McpClient, Sshd, Value, json, require};

use self::commands::Case;
use self::routes::Route;
use crate::shells;

const COMMANDS_PER_SEED: u64 = 50;
const THREADS: usize = 2;

#[test]
fn random_commands_give_their_true_output_and_exit_code() {
    let routes: Vec<_> = shells().map(Route::direct).collect();
    run_trials(&routes, 12..37);
}

#[test]
fn they_do_in_shells_that_are_reached_in_other_ways() {
    let routes = routes::indirect();
    run_trials(&routes, 0..routes.len() as u64);
}

/// With this seed, a killed vim leaves text behind a prompt that fills its row.
#[test]
fn old_text_behind_a_prompt_of_fish_is_no_draft() {
    if require("fish") {
        assert_eq!(Trial::new(Route::direct("fish"), 2651).run(), 0);
    }
}

fn run_trials(routes: &[Route], quick_seeds: Range<u64>) {
    let seeds = std::env::var("ORIEL_SEEDS").map_or(quick_seeds, |seeds| {
        let (first, end) = seeds.split_once("..").expect("ORIEL_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let next_seed = AtomicU64::new(seeds.start);
    let wrong = AtomicU64::new(0);
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some(seed) =
                    Some(next_seed.fetch_add(1, Ordering::Relaxed)).filter(|seed| *seed < seeds.end)
                {
                    let route = routes[seed as usize % routes.len()];
                    wrong.fetch_add(Trial::new(route, seed).run(), Ordering::Relaxed);
                }
            });
        }
    });
    let wrong = wrong.into_inner();
    println!("{wrong} wrong in {} commands", (seeds.end - seeds.start) * COMMANDS_PER_SEED);
    assert_eq!(wrong, 0);
}

/// One session, with two clients.
struct Trial {
    route: Route,
    seed: u64,
    random: Rng,
    first: McpClient,
    second: McpClient,
    oriel: Instance,
    _sshd: Option<Sshd>,
}

impl Trial {
    fn new(route: Route, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let oriel = Instance::open();
        commands::write_files(&oriel);
        prompts::write_theme(&oriel, route.shell, &mut random);
        let mut arguments = size(&mut random);
        arguments["name"] = "it".into();
        let sshd = route.follow(&oriel, arguments);
        let first = oriel.mcp_json();
        let second = oriel.mcp_json();
        Self { route, seed, random, first, second, oriel, _sshd: sshd }
    }

    /// Gives the number of wrong answers. A refusal counts as one, since nothing here deserves it.
    fn run(mut self) -> u64 {
        let mut wrong = 0;
        for index in 0..COMMANDS_PER_SEED {
            let case = Case::random(self.route.shell, &mut self.random);
            if let Err(problem) = self.check(&case) {
                let Self { route, seed, .. } = self;
                let screen = self.oriel.screen("it");
                println!("{route:?}, seed {seed}, command {index}: {problem}\n{:.600}", case.line);
                let last_rows =
                    &screen[screen.floor_char_boundary(screen.len().saturating_sub(600))..];
                println!("The screen ends:\n{last_rows}\n");
                wrong += 1;
                self.first.try_call("send_input", json!({ "session": "it", "keys": ["ctrl+c"] }));
            }
        }
        wrong
    }

    fn check(&mut self, case: &Case) -> Result<(), String> {
        let whole = |mut arguments: Value| {
            arguments["session"] = "it".into();
            arguments["max_bytes"] = (8 << 20).into();
            arguments
        };
        let disturbance = self.random.u8(..40);
        if disturbance == 0 {
            self.resize();
        }
        let watching = (disturbance == 1).then(|| {
            self.second.begin_call(
                "wait_for",
                json!({ "session": "it", "pattern": "1$", "timeout_ms": 50 }),
            )
        });
        let mut line = case.line.as_str();
        if self.route.needs_script() {
            self.oriel.write("case", format!("{line}\nexit $?\n"));
            line = "sh case";
        }
        let call = self.first.begin_call("run_command", whole(json!({ "command": line })));
        if disturbance == 2 {
            self.resize();
        }
        let result = self.first.finish_call(call);
        if let Some(watching) = watching {
            self.second.finish_call(watching);
        }
        if result.is_error {
            return Err(result.text);
        }
        // A resize makes fish 3 drop what a builtin is just writing, so then the truth is not known.
        let output = result.json["output"].as_str().unwrap();
        let fish_lost_output =
            self.route.shell == "fish" && output.contains("write: Interrupted system call");
        if disturbance == 2 && fish_lost_output && result.json["exit_code"].is_number() {
            return Ok(());
        }
        if case.may_ask && result.json["outcome"] == "awaiting_input" {
            let idle = json!({ "session": "it", "status": ["idle"] });
            while self.first.call("wait_for", idle.clone()).json["status"] != "idle" {}
            return case.check(&self.second.call("run_command", whole(json!({}))).json);
        }
        case.check(&result.json)?;
        match disturbance {
            3..6 => case.check(&self.second.call("run_command", whole(json!({}))).json),
            6..9 => {
                let id = &result.json["command_id"];
                let read = self.second.call("read_scrollback", whole(json!({ "command_id": id })));
                let lines = read.json["lines"].as_array().unwrap().iter();
                let lines: Vec<_> = lines.map(|line| line["text"].as_str().unwrap()).collect();
                case.check_output(&lines.join("\n"))
            }
            _ => Ok(()),
        }
    }

    fn resize(&mut self) {
        let mut arguments = size(&mut self.random);
        arguments["session"] = "it".into();
        self.second.call("resize_session", arguments);
    }
}

fn size(random: &mut Rng) -> Value {
    match random.u8(..4) {
        0 => json!({ "cols": 20, "rows": 5 }),
        1 => json!({ "cols": random.u16(20..40), "rows": random.u16(5..12) }),
        _ => json!({ "cols": random.u16(40..200), "rows": random.u16(12..60) }),
    }
}
