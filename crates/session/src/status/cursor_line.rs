//! What the line with the cursor looks like.
//!
//! Behind a relay such as `ssh` the kernel cannot say who reads the terminal, so this is all there is
//! to go by. It gives only guesses: a status that is called one, and leave to ask whether a shell is there.

use oriel_screen::Snapshot;
use serde::{Deserialize, Serialize};

use crate::programs;

/// What ends a shell's usual prompt, and what themes use instead.
const SIGILS: [char; 4] = ['$', '#', '%', '>'];
const THEME_SIGILS: [char; 11] = ['❯', '➜', 'λ', '»', '▶', '➤', '→', '❱', '⟩', '〉', '\u{e0b0}'];
const QUESTION_ENDS: [char; 4] = [':', '?', '：', '？'];
const PASSWORD_WORDS: [&str; 14] = [
    "password",
    "passphrase",
    "passcode",
    "verification code",
    "one-time",
    "pin for",
    "passwort",
    "mot de passe",
    "contraseña",
    "senha",
    "пароль",
    "密码",
    "パスワード",
    "암호",
];

/// A guess at the text before the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CursorLine {
    /// Nothing, or output that has not ended its line.
    Output,
    /// A question, or a program's prompt.
    Question,
    /// It ends as a shell's prompt does, but so do many questions and progress lines.
    LoosePrompt,
    /// A line editor's prompt, which may be a shell's in a theme of its own.
    OddPrompt,
    /// A request for a secret.
    Password,
    /// A shell's prompt, with nothing typed.
    ShellPrompt,
}

impl CursorLine {
    /// `is_past_edge` says that the last column has just been written, where the cursor then stays.
    pub(crate) fn of(snapshot: &Snapshot, is_past_edge: bool) -> Self {
        let at = usize::from(snapshot.cursor.row);
        let row = &snapshot.rows[at];
        let col = u32::from(snapshot.cursor.col) + u32::from(is_past_edge);
        let (before, after) = row.text().split_at(row.offset_of(col));
        let rows_above = snapshot.rows[..at].iter().rev().take_while(|row| row.wrapped).count();
        let mut text: String =
            snapshot.rows[at - rows_above..at].iter().map(|row| row.text()).collect();
        text += before;
        if col > row.width() {
            text.push(' ');
        }
        let line = Self::of_text(&text, snapshot.modes.bracketed_paste);
        let is_at_end = snapshot.cursor.visible && after.chars().take(2).all(char::is_whitespace);
        match line {
            Self::ShellPrompt | Self::LoosePrompt | Self::OddPrompt
                if !is_at_end || snapshot.modes.alternate_screen =>
            {
                Self::Question
            }
            line => line,
        }
    }

    /// `has_editor` says that a line editor has asked for bracketed paste.
    fn of_text(text: &str, has_editor: bool) -> Self {
        let has_blank = text.ends_with(char::is_whitespace);
        let text = text.trim().to_lowercase();
        let Some(last) = text.chars().next_back() else {
            return if has_editor { Self::OddPrompt } else { Self::Output };
        };
        let asks = ends_as_question(&text);
        if text.ends_with(QUESTION_ENDS) && PASSWORD_WORDS.iter().any(|word| text.contains(word)) {
            return Self::Password;
        }
        let before_percent = text.strip_suffix('%').and_then(|rest| rest.split_whitespace().last());
        let is_percentage = before_percent.is_some_and(|word| word.parse::<f32>().is_ok());
        let is_like_a_shell = match last {
            _ if asks || is_percentage || programs::is_program_prompt(&text) => false,
            _ if SIGILS.contains(&last) => true,
            _ => has_editor && text.contains(THEME_SIGILS),
        };
        if is_like_a_shell && (has_editor || has_blank && programs::is_stock_prompt(&text)) {
            return Self::ShellPrompt;
        }
        if is_like_a_shell && has_blank {
            return Self::LoosePrompt;
        }
        if has_editor && has_blank && !asks && !matches!(last, ')' | '>' | '#' | '$') {
            return Self::OddPrompt;
        }
        let closes = matches!(last, '>' | ')' | ']' | '$' | '#');
        let is_question = asks || has_editor || closes && has_blank || text.contains("press ");
        if is_question { Self::Question } else { Self::Output }
    }
}

/// `text` has no blanks at its end.
pub(crate) fn ends_as_question(text: &str) -> bool {
    text.ends_with(QUESTION_ENDS) || ends_with_choices(text)
}

/// As in `Continue? [a/b]` and `Continue (y/n)`.
pub(crate) fn ends_with_choices(text: &str) -> bool {
    let opened = text.strip_suffix([']', ')']).and_then(|text| text.rsplit_once(['[', '(']));
    opened.is_some_and(|(question, choices)| {
        question.trim_end().ends_with('?') || matches!(&*choices.to_lowercase(), "y/n" | "yes/no")
    })
}

#[cfg(test)]
mod tests {
    use super::CursorLine::{self, *};

    #[test]
    fn only_an_empty_shell_prompt_looks_like_one() {
        let plain = [
            ("$ ", ShellPrompt),
            ("/ # ", ShellPrompt),
            ("me@web1:~/passwords$ ", ShellPrompt),
            ("bash-3.2$ ", ShellPrompt),
            ("[me@web1 src]$ ", ShellPrompt),
            ("mac:src me$ ", ShellPrompt),
            ("(venv) ~/src $ ", ShellPrompt),
            ("web1% ", LoosePrompt),
            ("cost in $ ", LoosePrompt),
            ("######## ", LoosePrompt),
            ("Really delete all files > ", LoosePrompt),
            ("PS C:\\Users> ", ShellPrompt),
            ("$ rm -rf ", Output),
            ("busy", Output),
            ("Receiving 50% ", Output),
            ("Progress: 50 % ", Output),
            ("[====    ]", Output),
            ("Continue? [y/N] ", Question),
            ("Name: ", Question),
            ("sqlite> ", Question),
            ("[sudo] password for me: ", Password),
            ("Enter passphrase for key '/k':", Password),
        ];
        let edited = [
            ("me@box ~> ", ShellPrompt),
            ("➜  src git:(main) ", ShellPrompt),
            ("[12] ", OddPrompt),
            ("Update? [Y/n] ", Question),
            ("Save the password [yes/no] ", Question),
            ("", OddPrompt),
            ("> ", Question),
            ("for dquote> ", Question),
            (">>> ", Question),
            ("(gdb) ", Question),
            ("mysql> ", Question),
            ("postgres=# ", Question),
            ("irb(main):001> ", Question),
        ];
        for (has_editor, cases) in [(false, &plain[..]), (true, &edited[..])] {
            for (text, expected) in cases {
                assert_eq!(CursorLine::of_text(text, has_editor), *expected, "{text:?}");
            }
        }
    }
}
