//! The `record` command.

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    Err(Failure::failed("record is not built yet"))
}
