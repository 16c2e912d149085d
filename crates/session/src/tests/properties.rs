//! Seeded sessions: output is what was written, and a recording or a saved model gives the same answers.

use std::time::Duration;

use fastrand::Rng;
use oriel_screen::Size;

use super::TestShell;
use crate::{Command, CommandId, Model, ModelOptions, Observation, Source};

/// What a command may leave behind, or do in passing, without writing any text.
const DISTURBANCES: &[&str] = &[
    "\x1b[?7l",
    "\x1b[2;3r",
    "\x1b[4h\x1b(0",
    "\x1b[H\x1b[2J\x1b[3J",
    "\x1bc",
    "\x1b[H",
    "\x1b[?1049h",
    "\x1b[?2026h\x1b[8m",
    "\x1b]7501;state=working:id=a\x07\x1b]2;title\x07",
    "\x1b]133;D;0\x07\x1b]133;A\x07",
    "\x1b[6n",
];

fn size(random: &mut Rng) -> Size {
    Size { cols: random.u16(2..60), rows: random.u16(1..12) }
}

/// Runs a random command. Gives the output and the code that it must have.
fn random_command(shell: &mut TestShell, random: &mut Rng) -> (CommandId, String, i32) {
    let words =
        ["a", "word", "\t", "  x", "日本", "e\u{301}", "0123456789abcdefghijklmnopqrstuvwxyz"];
    let mut lines = Vec::new();
    let mut stream = String::new();
    for _ in 0..random.usize(..30) {
        let line: String = (0..random.usize(1..9)).filter_map(|_| random.choice(words)).collect();
        stream += &format!("{line}\r\n");
        lines.push(line);
        // Text on the alternate screen is not kept through a clear, so that one comes only last.
        stream += random
            .choice(DISTURBANCES)
            .filter(|text| !text.contains("1049") && random.u8(..8) == 0)
            .unwrap_or(&"");
    }
    stream += random.choice(DISTURBANCES).unwrap();
    let id = shell.start("random");
    let mut rest = stream.as_str();
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(random.usize(1..200)));
        shell.observe(Observation::Output(piece));
        rest = after;
        if random.u8(..10) == 0 {
            shell.observe(Observation::Resize(size(random)));
        }
    }
    let exit_code = random.i32(0..256);
    shell.finish(exit_code);
    (id, lines.join("\n"), exit_code)
}

/// All that a reader could ask of a model.
fn answers(model: &mut Model) -> impl PartialEq + std::fmt::Debug + use<> {
    let latest = model.latest_command().map_or(0, |command| command.id.0);
    let mut command = |id| {
        let exit_code = model.command(id).and_then(Command::exit_code);
        (exit_code, model.output_of(id).unwrap().read().lines.join())
    };
    let commands: Vec<_> = (1..=latest).map(CommandId).map(&mut command).collect();
    let lines: Vec<_> = model.transcript().lines(0..u64::MAX).collect();
    (commands, lines, model.snapshot(), model.summary().clone())
}

#[test]
fn a_commands_output_is_what_it_wrote_whatever_the_terminal_went_through() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let mut shell = TestShell::with(size(random), ModelOptions::default());
        let commands: Vec<_> = (0..8).map(|_| random_command(&mut shell, random)).collect();
        for (id, output, exit_code) in commands {
            let printed = shell.printed(id);
            assert_eq!(printed.lines.join(), output, "seed {seed}");
            assert_eq!((shell.exit_code(id), printed.omissions), (Some(exit_code), vec![]));
        }
    }
}

#[test]
fn a_model_fed_from_the_recording_gives_the_live_models_answers() {
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let first_size = size(random);
        let options = ModelOptions { source: Source::Recording, ..ModelOptions::default() };
        let mut replayed = Model::new("bash", "/start".into(), first_size, options);
        let start = replayed.bookmark();
        let mut shell = TestShell::with(first_size, ModelOptions::default());
        for _ in 0..5 {
            random_command(&mut shell, random);
        }
        let recording = shell.model.clip(start, shell.model.bookmark()).unwrap();
        recording.for_each(|time, entry| replayed.play(time, entry));
        assert_eq!(answers(&mut replayed), answers(&mut shell.model), "seed {seed}");
    }
}

#[test]
fn a_model_that_is_saved_and_restored_anywhere_goes_on_like_the_original() {
    for seed in 0..100 {
        let [mut original, mut restored] = [false, true].map(|restores| {
            let random = &mut Rng::with_seed(seed);
            let mut shell = TestShell::with(size(random), ModelOptions::default());
            random_command(&mut shell, random);
            shell.start("interrupted");
            let text = format!("one\n{}two\x1b[1mthree", random.choice(DISTURBANCES).unwrap());
            let (before, after) = text.split_at(random.usize(..text.len()));
            shell.print(before);
            if restores {
                let saved = postcard::to_stdvec(&shell.model.saved(shell.now)).unwrap();
                (shell.model, _) = Model::restore(&saved, ModelOptions::default()).unwrap();
            }
            shell.print(after);
            let midway = shell.model.summary().clone();
            shell.finish(4);
            random_command(&mut shell, random);
            (shell, midway)
        });
        assert_eq!(restored.1, original.1, "seed {seed}");
        assert_eq!(answers(&mut restored.0.model), answers(&mut original.0.model), "seed {seed}");
    }
}

#[test]
fn a_saved_model_holds_no_typing_and_a_damaged_one_is_refused() {
    let mut shell = TestShell::new();
    shell.start("job");
    shell.type_text(crate::Typist::Agent, "never-echoed\r");
    let saved = postcard::to_stdvec(&shell.model.saved(Duration::from_secs(1))).unwrap();
    assert!(!String::from_utf8_lossy(&saved).contains("never-echoed"));
    for damaged in [&saved[..saved.len() / 2], &[9], &[]] {
        assert!(Model::restore(damaged, ModelOptions::default()).is_err());
    }
}
