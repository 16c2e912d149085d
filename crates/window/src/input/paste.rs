//! The check before a paste, and the text that a dropped file becomes.

use std::path::Path;

/// Whether pasting `text` into a program without bracketed paste could act as if keys were pressed.
pub fn could_run_commands(text: &str) -> bool {
    text.chars().any(|character| character.is_control() && character != '\t')
}

/// The path as one shell word, followed by a space.
pub fn dropped(path: &Path) -> String {
    let text = path.to_string_lossy();
    let plain = |character: char| {
        character.is_alphanumeric()
            || "_-+.,:@".contains(character)
            || std::path::is_separator(character)
    };
    if text.chars().all(plain) {
        format!("{text} ")
    } else if cfg!(windows) {
        format!("\"{text}\" ")
    } else {
        // Outside quotes, sh and fish read an escaped quote or backslash alike.
        let mut quoted = String::from("'");
        for character in text.chars() {
            match character {
                '\'' => quoted.push_str(r"'\''"),
                '\\' => quoted.push_str(r"'\\'"),
                other => quoted.push(other),
            }
        }
        quoted + "' "
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_control_characters_need_a_check() {
        assert!(["a\nb", "a\r", "\x1b[201~", "a\x0f"].into_iter().all(could_run_commands));
        assert!(!could_run_commands("echo a\tb é"));
    }

    #[cfg(unix)]
    #[test]
    fn a_shell_reads_a_dropped_path_back_unchanged() {
        for name in ["/tmp/plain.rs", "/tmp/it's $(id) `x` \\ \"q\" *;\n!é"] {
            let script = format!("printf %s {}", dropped(Path::new(name)));
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), name);
        }
    }
}
