//! Recent events. Each session has its own, so that one's flood never pushes out another's.

mod log;
mod numbering;
mod session_log;

pub(crate) use log::EventLog;
