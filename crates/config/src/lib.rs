//! Settings, themes and profiles: everything in `config.toml`.
//!
//! [`Settings::load`] reads the whole file, and names the line of any mistake. [`Access`] can also be
//! read and written alone, so that a mistake elsewhere neither grants nor withdraws it.

mod access;
pub mod appearance;
mod file;
mod mistake;
mod overrides;
mod profile;
mod profile_panes;
mod settings;
mod template;
mod variables;

pub use access::{Access, Level};
pub use file::{Error, write_atomically};
pub use overrides::Override;
pub use profile::{Profile, Remote};
pub use profile_panes::{Pane, Panes, Split};
pub use settings::{Acp, Hooks, Provider, Restore, RestoreAgents, Settings, Vt};
pub use template::write_template;
pub use variables::{EDITOR_VARIABLES, command_in};
