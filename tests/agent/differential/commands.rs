//! Command lines whose output and exit code are known, in syntax that all three shells share.

use fastrand::Rng;
use oriel_test_support::{Instance, Value, binary, find_program};

/// What background jobs print. It may turn up anywhere, since a terminal cannot tell who writes.
const NOISE: &str = "~noise~";
const TEXT: &str = "all:\n\tcc -o a  a.c\t# 日本語  \n \n\n  e\u{301} 👍\tend\n";
const LONG_LINE_LENGTH: usize = 70_000;

/// Sequences that a program may leave in force, as `printf` spells them.
const MODES: &[&str] = &[
    r"\033[?7l",
    r"\033[2;4r",
    r"\033[?6h",
    r"\033[4h",
    r"\033[20h",
    r"\033(0",
    r"\033)0\016",
    r"\033[8;31m",
    r"\033[?1003h\033[?1006h\033[?1004h",
    r"\033[>5u",
    r"\033[>4;2m",
    r"\033[?1h\033=",
    r"\033[?2026h",
    r"\033[?25l",
    r"\033[?69h\033[3;9s",
    r"\033[H",
    r"\033c",
    r"\033Z\033[6n\033[>c",
];
/// Marks as another shell prints them.
const MARKS: &str = r"\033]133;D;0\007\033]133;A\007\033]133;B\007";

pub fn write_files(oriel: &Instance) {
    oriel.write("text", TEXT);
    oriel.write("long", "x".repeat(LONG_LINE_LENGTH) + "\n");
}

/// How much of a command's output is known.
enum Truth {
    Whole(String),
    /// A shell's or a killed program's own words follow.
    Start(String),
    /// It holds this line, among those of a binary file.
    Line(&'static str),
}

pub struct Case {
    pub line: String,
    /// It shows a full-screen program for a moment, which may be caught waiting for a key.
    pub may_ask: bool,
    truth: Truth,
    exit_code: i64,
}

/// One simple command, and what it prints.
struct Part {
    line: String,
    output: String,
}

fn part(line: impl Into<String>, output: impl Into<String>) -> Part {
    Part { line: line.into(), output: output.into() }
}

impl Case {
    pub fn random(shell: &str, random: &mut Rng) -> Self {
        let count = if random.u8(..25) == 0 { random.usize(6..70) } else { random.usize(1..4) };
        let parts: Vec<_> = (0..count).map(|_| random_part(shell, count > 5, random)).collect();
        let mut output: String = parts.iter().map(|part| part.output.as_str()).collect();
        let mut exit_code = 0;
        let mut truth: fn(String) -> Truth = Truth::Whole;
        let last = match random.u8(..100) {
            0..40 => {
                exit_code = random.i64(0..126);
                format!("sh -c 'exit {exit_code}'")
            }
            40..50 => {
                output += "unfinished";
                "printf unfinished".into()
            }
            50..54 => {
                output += "left on the alternate screen";
                r"printf '\033[?1049hleft on the alternate screen'".into()
            }
            54..58 => {
                exit_code = 137;
                truth = Truth::Start;
                r#"sh -c 'stty raw -echo; printf "\033[?1049h\033[>5u\033[?1003h\033[c"; kill -9 $$'"#.into()
            }
            58 => {
                exit_code = 137;
                truth = Truth::Start;
                let program = random.choice(["vim -u NONE -n text", "less long"]).unwrap();
                format!("timeout --foreground --preserve-status -s KILL 0.03 {program}")
            }
            59..66 => {
                truth = |_| Truth::Line("the end");
                format!("{}; echo; echo sync; echo the end", print_binary(random))
            }
            _ => "true".into(),
        };
        let on_lines = random.u8(..4) == 0 || parts.iter().any(|part| part.line.contains('\n'));
        let lines = parts.into_iter().map(|part| part.line).chain([last]);
        let line = lines.collect::<Vec<_>>().join(if on_lines { "\n" } else { "; " });
        Self { may_ask: line.contains("timeout --"), line, truth: truth(output), exit_code }
    }

    pub fn check(&self, result: &Value) -> Result<(), String> {
        if result["outcome"] != "finished" || result["exit_code"] != self.exit_code {
            return Err(format!("expected code {}: {:.600}", self.exit_code, result.to_string()));
        }
        if matches!(self.truth, Truth::Whole(_)) && result["truncated"] != false {
            return Err(format!("nothing should be missing: {}", result["missing"]));
        }
        self.check_output(result["output"].as_str().unwrap())
    }

    pub fn check_output(&self, output: &str) -> Result<(), String> {
        let output = format!("{output}\n").replace(&format!("{NOISE}\n"), "");
        let output = output.trim_end_matches('\n');
        let (expected, is_right) = match &self.truth {
            Truth::Whole(text) => (text.as_str(), output == text.trim_end_matches('\n')),
            Truth::Start(text) => (text.as_str(), output.starts_with(text.trim_end_matches('\n'))),
            Truth::Line(line) => (*line, output.lines().any(|other| other == *line)),
        };
        if is_right {
            return Ok(());
        }
        let alike = output.chars().zip(expected.chars()).take_while(|(a, b)| a == b).count();
        let rest = |text: &str| text.chars().skip(alike).take(200).collect::<String>();
        Err(format!("after {alike} characters {:?}, not {:?}", rest(output), rest(expected)))
    }
}

fn random_part(shell: &str, is_one_of_many: bool, random: &mut Rng) -> Part {
    let word: String = (0..random.usize(1..30)).map(|_| random.alphanumeric()).collect();
    match random.u8(..if is_one_of_many { 55 } else { 100 }) {
        0..30 => part(format!("echo {word}"), format!("{word}\n")),
        30..40 => {
            part(format!("echo '  {word}      é 語 ! #'"), format!("  {word}      é 語 ! #\n"))
        }
        40..50 => part(format!(r"printf '{word}\t\tb\n\n'"), format!("{word}\t\tb\n\n")),
        50..55 => part(format!(r"printf '{word} 10%%\r{word} 100%%\n'"), format!("{word} 100%\n")),
        55..63 => {
            let count =
                if random.u8(..20) == 0 { random.u32(1..30_000) } else { random.u32(1..200) };
            part(format!("seq {count}"), (1..=count).map(|n| format!("{n}\n")).collect::<String>())
        }
        63..69 => part("cat text", TEXT),
        69 => part("cat long", "x".repeat(LONG_LINE_LENGTH) + "\n"),
        70..74 => part("clear", ""),
        74 => part(format!("printf '{MARKS}'"), ""),
        75..90 => part(format!("printf '{}'", random.choice(MODES).unwrap()), ""),
        90..92 => {
            let long = word.repeat(random.usize(10..100));
            part(format!("echo {long}"), format!("{long}\n"))
        }
        92..96 => {
            let body: String = (0..random.usize(1..70)).map(|n| format!("{n} {word}\n")).collect();
            match shell {
                "fish" => part(format!("printf %s '{body}'"), body),
                _ => part(format!("cat <<'EOF'\n{body}EOF"), body),
            }
        }
        96..99 => part(format!("sh -c '(sleep 0.0{}; echo \"{NOISE}\") &'", random.u8(..4)), ""),
        _ => part("sleep 0.01", ""),
    }
}

/// A command that prints a stretch of a real program, plain or compressed.
fn print_binary(random: &mut Rng) -> String {
    let program = random.choice([binary(), find_program("bash").unwrap()]).unwrap();
    let blocks = program.metadata().unwrap().len() / 4096;
    let skip = random.u64(..blocks);
    let filter = random.choice(["cat", "gzip | cat"]).unwrap();
    format!("dd if={} bs=4096 skip={skip} count=6 2>/dev/null | {filter}", program.display())
}
