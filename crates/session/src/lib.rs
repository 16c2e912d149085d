//! One program in one terminal. It needs no host, which is how `oriel record` uses it.
//! To test a program from Rust, use `oriel-testing`, a thin layer on this crate.
//!
//! The [`Model`] is all that is known of a session: its terminal, its shells, their commands and its
//! status. It has no I/O, clock or thread. Timed [`Observation`]s go in and [`Event`]s come out, so a
//! live terminal and a recording give the same answers, and it can be saved and restored.
//!
//! A [`Session`] is a model on a real pseudoterminal. Its own thread reads the terminal and feeds the
//! model. Callers never hold the model: they [`send`](Session::send) input, [`run`](Session::run) a
//! command and [`wait`](Session::wait). What a caller has been told is kept in its own [`Cursor`], so
//! no caller changes another's answers.
//!
//! | Module | Holds |
//! |---|---|
//! | `model` | The model, and how each observation changes it |
//! | `status` | The rules that turn evidence into a status |
//! | `text` | What is new since a [`Moment`], and what a command wrote |
//! | `wait` | The conditions that end a wait, decided on the model alone |
//! | `live` | The session, its thread, and everything that takes real time |
//! | [`launch`] | A program's environment and its shell integration |
//! | `resume` | The command that brings a program back after a reboot |
//! | `programs` | All that Oriel knows about particular programs |

pub mod launch;
mod live;
mod model;
mod programs;
mod resume;
mod status;
#[cfg(test)]
mod tests;
mod text;
mod wait;

pub use live::{
    AgentTurn, Answer, CommandResult, Dump, Listener, Loss, Options, Origin, Process, Resuming,
    Screen, Sent, Session, StartError, Startup, Tap, Waited, blocking, exited, key_stroke,
    mouse_gesture,
};
pub use model::{
    Adoption, Command, CommandEnd, CommandId, EndCause, Event, Model, ModelOptions, Note,
    Observation, Probe, READABLE_VERSIONS, RELEASED_SAVED_VERSION, RestoreError, SAVED_VERSION,
    SUSPENDED_CODES, SavedModel, ShellPlace, Source, Summary, Typist, ends_line, exit_code_text,
    interrupts, is_typing,
};
pub use resume::{ClientProcess, ResumeCommand, Token};
pub use status::{CursorLine, Verdict};
pub use text::{CommandOutput, Highlight, Lines, Match, Moment, Omission, Printed, Text, is_rule};
pub use wait::{Cursor, Ending, Scope, Start, Wait};
