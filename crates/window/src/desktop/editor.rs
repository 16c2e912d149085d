//! The person's text editor, as `$VISUAL` or `$EDITOR` names it.

/// The editor's program and arguments, or `None` if neither variable is set.
pub fn command() -> Result<Option<Vec<String>>, String> {
    for variable in ["VISUAL", "EDITOR"] {
        let mut line = std::env::var(variable).unwrap_or_default();
        if cfg!(windows) {
            // On Windows a backslash separates directories, and escapes nothing.
            line = line.replace('\\', r"\\");
        }
        let words = shell_words::split(&line)
            .map_err(|error| format!("Cannot read ${variable}: {error}"))?;
        if !words.is_empty() {
            return Ok(Some(words));
        }
    }
    Ok(None)
}
