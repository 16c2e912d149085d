//! Programs that the environment names.

/// The variables that name the person's editor.
pub const EDITOR_VARIABLES: [&str; 2] = ["VISUAL", "EDITOR"];

/// The program and arguments in the first of the variables that has any, split as a shell would.
pub fn command_in(
    variables: &[&str],
    value_of: impl Fn(&str) -> Option<String>,
) -> Result<Option<Vec<String>>, String> {
    for variable in variables {
        let mut line = value_of(variable).unwrap_or_default();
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
