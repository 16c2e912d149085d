//! The `acp` command.

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::failed("acp is not built yet"))
}
