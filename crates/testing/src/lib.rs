//! Test a terminal program: start it, press keys, wait, and compare its screen.
//!
//! The program runs on a real pseudoterminal, in Oriel's emulator. No host, display or GPU is
//! involved.
//!
//! ```
//! use oriel_testing::{Error, Launch};
//!
//! # #[cfg(not(unix))] fn main() {}
//! # #[cfg(unix)]
//! fn main() -> Result<(), Error> {
//!     let greeter = r#"printf 'Name: '; read name; echo "Hello, $name, from process $$""#;
//!     let mut program = Launch::new("sh").args(["-c", greeter]).size(40, 4).spawn()?;
//!     program.wait("Name:")?;
//!     program.text("Ada")?;
//!     program.keys("enter")?;
//!     program.mask(r"\d+")?;
//!     program.check_text("Name: Ada\nHello, Ada, from process")?;
//!     program.exit_code(0)
//! }
//! ```
//!
//! A [`Launch`] starts a [`Program`], whose methods are the steps of an `oriel record` script. It
//! blocks. Beneath it are the parts that `oriel record` shares: a [`Recording`] is a session whose
//! output goes to a file, and a [`Driver`] performs a [`Script`] on it, asynchronously.

mod arguments;
mod cast_file;
mod check;
mod driver;
mod error;
mod launch;
mod mouse;
mod program;
mod recording;
mod script;
mod stillness;
mod submitted;
mod typing;
mod wait;

pub use driver::{Driver, DriverOptions, ScriptEnd};
pub use error::Error;
pub use launch::Launch;
pub use oriel_playback::GoldenMode;
pub use oriel_screen::Snapshot;
pub use program::Program;
pub use recording::{Attendance, DEFAULT_SIZE, Recording, RecordingOptions, Visibility};
pub use script::Script;

/// The examples in the manual run as tests.
#[cfg(all(doctest, unix))]
#[doc = include_str!("../../../docs/testing.md")]
struct Manual;
