//! The command line, the MCP server and the way to the host, through the built binary.

#[cfg(unix)]
mod access;
#[cfg(unix)]
mod bad_input;
#[cfg(unix)]
mod copy;
mod dependencies;
mod docs;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod host;
mod host_layers;
mod manual;
#[cfg(unix)]
mod mcp;
#[cfg(unix)]
mod setup;
#[cfg(unix)]
mod ssh;
#[cfg(windows)]
mod windows;

/// The repository's root.
fn root() -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
