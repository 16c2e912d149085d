//! The check before a paste, and the text that a dropped file becomes.

use std::path::Path;

use oriel_screen::text::pasted_path;

/// Whether pasting `text` into a program without bracketed paste could act as if keys were pressed.
pub fn could_run_commands(text: &str) -> bool {
    text.chars().any(|character| character.is_control() && character != '\t')
}

/// The path as one shell word, followed by a space.
pub fn dropped(path: &Path) -> String {
    pasted_path(&path.to_string_lossy(), cfg!(windows))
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
