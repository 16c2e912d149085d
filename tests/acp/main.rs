//! End-to-end tests of `oriel acp`, which launches `fixture_agent.py` as it would any agent.

mod conversations;
mod harness;
mod process;
mod providers;
mod questions;
mod script;
mod session;
mod text;
mod turns;
