//! All that Oriel knows about particular programs. Everything else goes by what any program can show.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// How a notice about a job starts, as in `[1]+  Exit 1    make`.
const JOB_NOTICE: &str = concat!(
    r"^fish: Job \d+, |^\[\d+\] *[-+ ] +(\d+ +)?",
    r"(?i-u:done|exit|terminated|killed|interrupt|hangup|stopped|suspended|running|continued)[ -~]{0,16}?  ",
);

const CHANGERS_OF_ROOT: &[&str] =
    &["chroot", "arch-chroot", "schroot", "bwrap", "nsenter", "proot"];

const SHELLS: &[&str] = &[
    "sh",
    "bash",
    "zsh",
    "fish",
    "dash",
    "ash",
    "busybox",
    "ksh",
    "mksh",
    "csh",
    "tcsh",
    "nu",
    "pwsh",
    "powershell",
    "cmd",
];

/// Programs that pass the terminal on to something that the kernel does not show: on another machine,
/// in a container, or as another user.
const RELAYS: &[&str] = &[
    "ssh",
    "autossh",
    "sshpass",
    "tsh",
    "telnet",
    "et",
    "sudo",
    "su",
    "doas",
    "runuser",
    "run0",
    "docker",
    "podman",
    "nerdctl",
    "kubectl",
    "oc",
    "lxc",
    "incus",
    "machinectl",
    "script",
    "socat",
    "wsl",
    "adb",
];

/// Programs that print what another machine sends, without giving it the terminal.
#[cfg(unix)]
const FETCHERS: &[&str] = &["curl", "wget", "nc", "ncat", "netcat", "rsh", "dbclient", "plink"];

/// Programs that draw their own picture of a shell's output, without its marks.
const MULTIPLEXERS: &[&str] = &["tmux", "screen", "zellij", "mosh", "mosh-client"];

/// The prompts of programs that end as a shell's do, and zsh's for the rest of a line. In lower case.
const PROGRAM_PROMPTS: &str = concat!(
    r"^[>. ]*>$|[=*'\x22(!-][#>]$|^(irb|\[\d+\] pry)\(|^mariadb |^(gdb|lldb)|",
    r"(^| )(choice|select|read|mysql|sqlite|ghci|julia|ftp|sftp|redis|[db]?quote|heredoc|cmdsubst|cmdand|cmdor|pipe|",
    r"for|foreach|while|if|then|else|case|function|cursh|subsh|array)>$|:\d+>$",
);

/// The prompts that shells and systems come with, in lower case, after any `(venv)`.
const STOCK_PROMPTS: &str =
    r"^(\(\S+\) ?)*((\w*sh-[\d.]+|[/~].*|\[?\S+@\S.*|\S+:\S*( \w+)?)? ?[$#%]|ps \S.*>)$";

/// Coding agents. They may be slow to start, and older ones do not report their state.
const AGENTS: &[&str] =
    &["claude", "codex", "gemini", "oriel", "opencode", "aider", "cursor-agent", "amp", "droid"];

/// The variables with which coding agents log in to their models.
pub const MODEL_CREDENTIALS: &[&str] = &[
    "AMP_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "CURSOR_API_KEY",
    "DASHSCOPE_API_KEY",
    "DEEPSEEK_API_KEY",
    "FACTORY_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "KIMI_API_KEY",
    "MISTRAL_API_KEY",
    "MOONSHOT_API_KEY",
    "OPENAI_API_KEY",
    "OPENCODE_API_KEY",
    "OPENROUTER_API_KEY",
    "XAI_API_KEY",
];

/// A program's name, without its directory or `.exe`. Windows ignores its case.
pub fn program_name(program: &OsStr) -> String {
    let name = Path::new(program).file_name().unwrap_or(program).to_string_lossy();
    let name = if cfg!(windows) { name.to_lowercase() } else { name.into_owned() };
    name.trim_end_matches(".exe").to_owned()
}

pub fn is_shell(name: &str) -> bool {
    SHELLS.contains(&name.trim_start_matches('-').trim_end_matches(".exe"))
}

/// Whether the shell takes words as `shell_quoted` quotes them.
pub fn takes_posix_quotes(shell: &str) -> bool {
    matches!(shell, "sh" | "bash" | "zsh" | "fish" | "dash" | "ash" | "ksh" | "mksh")
}

/// Whether a command line starts with a word that ends or replaces the shell.
pub fn ends_shell(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("exit" | "logout" | "exec"))
}

pub fn is_relay(name: &str) -> bool {
    RELAYS.contains(&name)
}

/// Whether the program passes the terminal on to another machine or a container.
pub fn leads_elsewhere(name: &str) -> bool {
    let stays_here = matches!(name, "sudo" | "su" | "doas" | "runuser" | "run0" | "script");
    is_relay(name) && !stays_here || matches!(name, "mosh" | "mosh-client")
}

/// Whether what the program prints may come from another machine or another user.
#[cfg(unix)]
pub fn passes_output_on(name: &str) -> bool {
    is_relay(name) || is_multiplexer(name) || FETCHERS.contains(&name)
}

pub fn is_multiplexer(name: &str) -> bool {
    MULTIPLEXERS.contains(&name)
}

/// Whether the shell reads its own command lines in raw mode.
pub fn edits_lines(shell: &str) -> bool {
    matches!(shell, "bash" | "zsh" | "fish")
}

/// Whether this option makes bash or zsh read whole lines after all.
pub fn is_no_editor_option(word: &str) -> bool {
    matches!(word, "--noediting" | "+Z" | "--no-zle")
}

/// Whether a prompt, in lower case and without outer blanks, is known to be no shell's first.
pub fn is_program_prompt(prompt: &str) -> bool {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(PROGRAM_PROMPTS).expect("it is a valid pattern"));
    prompt.ends_with(['>', '#', '$']) && PATTERN.is_match(prompt)
}

/// Whether a prompt, in lower case and without outer blanks, is one that a shell comes with.
pub fn is_stock_prompt(prompt: &str) -> bool {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(STOCK_PROMPTS).expect("it is a valid pattern"));
    PATTERN.is_match(prompt)
}

/// A line without the command that it quotes, if it is a shell's notice about a job.
pub fn without_quoted_job(line: &str) -> &str {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(JOB_NOTICE).expect("it is a valid pattern"));
    PATTERN.find(line).map_or(line, |notice| &line[..notice.end()])
}

/// Whether a word of a command line names a shell with no script, or a program that may lead to one.
pub fn may_start_shell(line: &str) -> bool {
    let has_relay = names_in(line).any(|name| is_relay(&name));
    changes_root(line) || has_relay || line.split([';', '&', '\n']).any(has_shell_without_script)
}

fn has_shell_without_script(command: &str) -> bool {
    let is_script = |word: &str| !word.starts_with(['-', '+']) && !word.contains(['<', '>', '|']);
    let mut words = command.split([' ', '\'', '"']).filter(|word| !word.is_empty()).peekable();
    while let Some(word) = words.next() {
        if is_shell(&program_name(word.as_ref())) && !words.peek().copied().is_some_and(is_script) {
            return true;
        }
    }
    false
}

/// Whether a word of a command line names a program under which paths mean other files.
pub fn changes_root(line: &str) -> bool {
    names_in(line).any(|name| CHANGERS_OF_ROOT.contains(&name.as_str()))
}

fn names_in(line: &str) -> impl Iterator<Item = String> {
    line.split([' ', ';', '&', '\'', '"']).map(|word| program_name(word.as_ref()))
}

/// Whether it is Windows's `cmd.exe`, which understands nothing that we would type to adopt it.
pub fn is_cmd(name: &str) -> bool {
    name == "cmd"
}

/// Whether this is the prompt of `cmd.exe` with nothing typed, as in `C:\Users>`.
pub fn is_cmd_prompt(text: &str) -> bool {
    text.strip_suffix('>').is_some_and(|path| path.contains(":\\") && !path.contains('>'))
}

/// Whether Enter would not submit this prompt as it is. Right behind a backslash Claude Code takes it for
/// a new line, and in a word that starts with one of these signs agents take it to accept a completion.
pub fn changes_agents_enter(prompt: &str) -> bool {
    let last_word = prompt.rsplit(char::is_whitespace).next().unwrap_or_default();
    last_word.ends_with('\\') || last_word.starts_with([':', '@', '$', '#'])
}

/// Whether an agent's slash command of this name starts a new conversation. Codex then fills the screen
/// with its logo, above which there is nothing.
pub fn starts_new_conversation(command: &str) -> bool {
    matches!(command, "clear" | "new")
}

/// How Claude Code and Codex repeat a prompt that starts with `!`, which they run in a shell.
pub const SHELL_PROMPT_MARKERS: [&str; 2] = ["! ", "• You ran "];

pub fn is_nushell(name: &str) -> bool {
    name == "nu"
}

/// Whether this output holds nushell's complaint about a line that it cannot parse.
pub fn is_nushell_complaint(output: &str) -> bool {
    output.contains("nu::parser::")
}

/// Whether a command of bash's may have removed both our hook and our marks. A file that it reads may
/// as well ask a question, so then the prompt must be the one from before, or end as bash's own does.
pub fn may_have_removed_hooks(line: &str, prompt: &str, earlier_prompt: Option<&str>) -> bool {
    let reads_file = line.split([' ', ';', '&']).any(|word| matches!(word, "." | "source"));
    let is_shells = prompt.ends_with(['$', '#']) || earlier_prompt == Some(prompt);
    line.contains("PROMPT_COMMAND") || reads_file && is_shells
}

/// Whether a command of nushell's may have replaced the hooks among its settings.
pub fn may_have_replaced_nushell_hooks(line: &str) -> bool {
    ["$env.config", "source"].iter().any(|word| line.contains(word))
}

/// Whether the shell with this prompt, in this foreground program, is PowerShell.
pub fn is_powershell(foreground: &str, prompt: &str) -> bool {
    matches!(foreground, "pwsh" | "powershell")
        || prompt.starts_with("PS ")
        || prompt.contains(") PS ")
}

pub fn is_coding_agent(name: &str) -> bool {
    AGENTS.contains(&name)
}

/// Whether a command starts a coding agent. Of Oriel's own commands, only `acp` does.
pub fn starts_coding_agent(command: &[String]) -> bool {
    let Some((program, arguments)) = command.split_first() else { return false };
    match program_name(program.as_ref()).as_str() {
        "oriel" => arguments.first().is_some_and(|subcommand| subcommand == "acp"),
        name => is_coding_agent(name),
    }
}

/// Whether the program lends the terminal to a server, which reads it in the program's place.
pub fn lends_terminal(name: &str) -> bool {
    matches!(name, "tmux" | "screen")
}

/// Whether a character is one of those that agents spin at the start of their titles.
pub fn is_spinner(character: char) -> bool {
    matches!(character, '◐'..='◓' | '\u{2801}'..='\u{28ff}')
}

/// Whether a title is the one with which Codex calls for the person.
pub fn calls_for_attention(title: &str) -> bool {
    title.contains("] Action Required")
}
