//! What is typed into a running shell to give it our integration, with nothing written to its disk.
//!
//! 1. The [`question`] is one line that any shell answers with a message, and nothing else does.
//!    The shell then reads what comes next by itself, past its line editor and its history.
//! 2. The [`loader`] is the script for that shell, which ends with the message `ready`.
//!
//! A message is `OSC 133 ; S ; KEY ; TEXT`. The `live::plumbing` module keeps all this off the screen.

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_protocol::Owner;

use super::dialect::{Dialect, shell_flags};

const FORGET: &str = include_str!("../../../../assets/shell/forget.sh");
const LOGIN: &str = include_str!("../../../../assets/shell/login.sh");

/// Ctrl+D, which ends what a shell reads after the question.
pub const END_OF_INPUT: &str = "\x04";
/// Ctrl+U, which empties the command line.
pub const KILL_LINE: &str = "\x15";
/// The key that our script binds in zsh, to take the paste behind it past any plugin.
pub const ZSH_PASTE_KEY: &str = "\x1b\x1e";
/// The last message.
pub const READY: &str = "ready";
/// Some terminals take no longer line.
const LINE_BYTES: usize = 900;

/// A Bourne shell's function that reads [`packed`] text into `__oriel_text`: all of it, or nothing.
const RECEIVE: &str = r#"__oriel_receive() { __oriel_text=; while IFS= read -r __oriel_line && [ "${__oriel_line#+}" != "$__oriel_line" ]; do __oriel_text=$__oriel_text${__oriel_line#+}; done; [ "$__oriel_line" = . ] || __oriel_text=; __oriel_text=$(printf %b "$__oriel_text"); }"#;

/// How a message with this key starts.
pub fn message_start(key: &str) -> String {
    format!("\x1b]133;S;{key};")
}

/// The text that a shell prints beside its answer. A program that redraws, like tmux, shows only this.
pub fn plain_answer(key: &str) -> String {
    format!("oriel{key}")
}

/// The line that a Bourne shell and fish answer with their name and the key that they already have.
pub fn question(key: &str) -> String {
    let answer = format!(r#"printf "oriel%s\033]133;S;{key};%s;%s\007" {key}"#);
    let restorer = "function __oriel_restore_code; return $__oriel_code; end";
    let fish = format!(r#"{restorer}; {answer} fish "$__oriel_key"; command cat | source; true"#);
    // The script for bash needs to write to `/dev/tty`, and to set `PS0`. Else bash passes for a plain
    // Bourne shell.
    let name = r#""${ZSH_VERSION+zsh}${BASH_VERSION+$(test -t 0 </dev/tty 2>/dev/tty && PS0= && echo bash$BASH_VERSION)}""#;
    let read = r#"read -r __oriel_text && eval "$__oriel_text"; :"#;
    let restorer = "__oriel_restore_code() { return $__oriel_code; }";
    let bourne = format!(r#"{restorer}; {answer} {name} "${{__oriel_key-}}"; {read}"#);
    // Only fish reads backslashes between single quotes. So only it passes the test, and each kind
    // of shell takes the other's way of keeping the last command's code for mere text.
    let keep_code = r"'\'$((__oriel_code=$?))'(set -g __oriel_code $status; echo x)''\'";
    let restore_code = "__oriel_restore_code && true";
    format!(r"test '\\' = \\ -a {keep_code} && eval '{fish}' || eval '{bourne}'; {restore_code}")
}

/// The same for PowerShell, which keeps a line that sets a secret out of its history file.
pub fn powershell_question(key: &str) -> String {
    let own_key = "$(if (Test-Path Variable:__Oriel) { $__Oriel.Key })";
    format!(
        r#"& {{ $secret = '{key}'; [Console]::Write("oriel$secret$([char]27)]133;S;$secret;pwsh;{own_key}$([char]7)"); Invoke-Expression ([Console]::In.ReadLine()) }}"#
    )
}

/// Whether a command line is a [`question`]. A shell that we know runs one that its job has left unread.
pub fn is_question(line: &str) -> bool {
    line.contains("__oriel_restore_code")
}

/// What a shell reads after it has answered the question that was asked with `asked`.
pub fn loader(dialect: Dialect, asked: &str, key: &str, owner: Owner) -> String {
    let flags = shell_flags(&["adopted"], owner);
    let script = without_comments(dialect.script());
    let forget = without_comments(FORGET);
    let variables = format!("ORIEL_SHELL_KEY={key} ORIEL_SHELL_FLAGS={flags}");
    // A shell that has the script already only needs to take the key.
    let once = |again: &str| {
        format!(
            "{forget}\nif [ \"${{__oriel_key-}}\" ]; then __oriel_key={key}; {again}\n\
             else {variables}\n{script}\nfi"
        )
    };
    let ready = print_ready(asked);
    match dialect {
        Dialect::Bash => bourne_loader(&format!(
            "shopt -q expand_aliases && __oriel_aliases=-s || __oriel_aliases=-u\n\
             shopt -u expand_aliases\n{}\nshopt $__oriel_aliases expand_aliases; {ready}",
            once("{ __oriel_arrange; } 3>&2 4>&1 &>/dev/null")
        )),
        Dialect::Zsh => bourne_loader(&format!(
            "() {{ setopt local_options no_aliases; eval {} }}; {ready}",
            shell_words::quote(&once(""))
        )),
        Dialect::Posix => bourne_loader(&format!("{forget}\n{variables}\n{script}\n{ready}")),
        Dialect::Fish => format!(
            "if set -q __oriel_key; set -g __oriel_key {key}\n\
             else; set -g ORIEL_SHELL_KEY {key}; set -g ORIEL_SHELL_FLAGS {flags}\n{script}\nend\n\
             {ready}\n{END_OF_INPUT}"
        ),
        // This goes through the line editor. The blank keeps it out of the history, and only a
        // program can leave the last command's code as it was.
        Dialect::Nushell => {
            let ready = format!(r#"print -n "\e]133;S;{asked};{READY}\a""#);
            let restore_code = r#"if $env.LAST_EXIT_CODE > 0 and (which sh | is-not-empty) { ^sh -c $"exit ($env.LAST_EXIT_CODE)" }"#;
            format!(
                "{KILL_LINE} {}\r",
                bracketed(&format!("{script} '{key}'; {ready}; {restore_code}"))
            )
        }
        Dialect::PowerShell => {
            let script = BASE64_STANDARD.encode(format!(
                "$env:ORIEL_SHELL_KEY = '{key}'; $env:ORIEL_SHELL_FLAGS = '{flags}'\n{script}\n\
                 [Console]::Write(\"$([char]27)]133;S;{asked};{READY}$([char]7)\")"
            ));
            format!(
                "Invoke-Expression ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('{script}')))\r"
            )
        }
    }
}

/// What lets a shell go on that has answered too late. It may have read another line by then, and
/// Ctrl+D at its prompt would end it, so only fish gets that.
pub fn empty_loader(dialect: Dialect) -> &'static str {
    if dialect == Dialect::Fish { END_OF_INPUT } else { "\n" }
}

/// What makes a shell run `line`, if that cannot simply be typed. The shell sends a message once it
/// has read it.
pub fn encoded_command(dialect: Dialect, line: &str) -> Option<String> {
    match dialect {
        Dialect::Posix => {
            // Stray input that Ctrl+U cannot reach any more joins only the `:`.
            // The redirections keep our functions out of what `set -x` prints, and their arguments keep `$_`.
            let run = r#": "${_-}"; { __oriel_begin "${_-}" && : "${_-}"; } 3>&2 2>&-; eval "$__oriel_text"; { __oriel_finish "$__oriel_word" && : "${_-}"; } 3>&2 2>&-"#;
            Some(format!("{KILL_LINE} {run}\n{}", packed(line)))
        }
        // The word "secret" keeps it out of the history file.
        Dialect::PowerShell if needs_paste(line) => {
            Some(format!("#__oriel_secret {}\r", BASE64_STANDARD.encode(line)))
        }
        _ => None,
    }
}

/// `text` as a bracketed paste, for a line editor that takes one whether it has asked for it or not.
pub fn bracketed(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

/// Whether a line editor would act on some of `line` as keys, unless it comes as a bracketed paste.
pub fn needs_paste(line: &str) -> bool {
    line.contains(['\t', '\n'])
}

/// The command that an SSH profile runs in place of the login shell. It names that shell in a
/// message, and then reads [`login_loader`]. Any shell passes it on unchanged.
pub fn login_command(key: &str) -> String {
    let answer = format!(r#"printf "\033]133;S;{key};%s;\007" "${{SHELL##*/}}""#);
    let read =
        r#"while read -r line; do case $line in __oriel_*) eval "$line"; break;; esac; done"#;
    format!(r#"sh -c '{answer}; {read}; exec "$SHELL" -l'"#)
}

/// What that command reads. A shell without hooks is started as it is.
pub fn login_loader(dialect: Dialect, key: &str, owner: Owner) -> String {
    let mut text = print_ready(key);
    if matches!(dialect, Dialect::Bash | Dialect::Zsh | Dialect::Fish) {
        let flags = shell_flags(&["login"], owner);
        let script = without_comments(dialect.script());
        let script = shell_words::quote(&script);
        let login = without_comments(LOGIN);
        text += &format!(
            "\nORIEL_SHELL_KEY={key} ORIEL_SHELL_FLAGS={flags} __oriel_script={script}\n{login}"
        );
    }
    // The person may have typed part of a line ahead.
    format!("\n{}", bourne_loader(&text))
}

fn print_ready(key: &str) -> String {
    format!(r"printf '\033]133;S;{key};{READY}\007'")
}

fn bourne_loader(script: &str) -> String {
    format!("{RECEIVE}; __oriel_receive; eval \"$__oriel_text\"\n{}", packed(script))
}

/// Any text as short lines of printable ASCII, which no terminal or client acts on.
fn packed(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        match byte {
            b'\n' => escaped += r"\n",
            b'\\' => escaped += r"\\",
            b' '..=b'~' => escaped.push(byte.into()),
            _ => escaped += &format!(r"\0{byte:03o}"),
        }
    }
    let mut lines = String::new();
    for start in (0..escaped.len()).step_by(LINE_BYTES) {
        let end = escaped.len().min(start + LINE_BYTES);
        lines += &format!("+{}\n", &escaped[start..end]);
    }
    lines + ".\n"
}

fn without_comments(script: &str) -> String {
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with('#');
    script.lines().map(str::trim).filter(is_code).collect::<Vec<_>>().join("\n")
}
