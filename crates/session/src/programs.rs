//! All that Oriel knows about particular programs. Everything else goes by what any program can show.

use std::ffi::OsStr;
use std::path::Path;

const SHELLS: &[&str] = &[
    "sh",
    "bash",
    "zsh",
    "fish",
    "dash",
    "ash",
    "ksh",
    "mksh",
    "csh",
    "tcsh",
    "nu",
    "pwsh",
    "powershell",
    "cmd",
];

/// Programs behind which there is a shell on another machine.
const REMOTE_LOGINS: &[&str] = &["ssh", "mosh", "mosh-client", "telnet", "et"];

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

/// A program's name, without its directory or `.exe`.
pub fn program_name(program: &OsStr) -> String {
    let name = Path::new(program).file_name().unwrap_or(program).to_string_lossy();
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

pub fn is_remote_login(name: &str) -> bool {
    REMOTE_LOGINS.contains(&name)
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
    name == "tmux"
}

/// Whether the shell drops the tabs from a pasted command line.
pub fn drops_pasted_tabs(shell: &str) -> bool {
    shell == "fish"
}

/// Whether a character is one of those that agents spin at the start of their titles.
pub fn is_spinner(character: char) -> bool {
    matches!(character, '◐'..='◓' | '\u{2801}'..='\u{28ff}')
}

/// Whether a title is the one with which Codex calls for the person.
pub fn calls_for_attention(title: &str) -> bool {
    title.contains("] Action Required")
}
