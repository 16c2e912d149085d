//! Keeping a coding agent's model credentials out of the sessions that it spawns.
//!
//! Whatever runs in such a session could spend them, and any agent that may read it could see them.

use super::Environment;
use crate::programs::{MODEL_CREDENTIALS, starts_coding_agent};

/// Removes the model credentials but those in `kept`, and gives their names. A command that starts a
/// coding agent needs them, and keeps them all.
pub fn withhold_credentials(
    environment: &mut Environment,
    command: &[String],
    kept: &[String],
) -> Vec<String> {
    let mut withheld = Vec::new();
    if starts_coding_agent(command) {
        return withheld;
    }
    for &name in MODEL_CREDENTIALS {
        if !kept.iter().any(|kept| kept == name) && environment.remove(name).is_some() {
            withheld.push(name.to_owned());
        }
    }
    withheld
}
