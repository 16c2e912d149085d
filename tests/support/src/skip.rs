//! Skipping a test that lacks a program or a display, in a way that CI can forbid.

use std::io::Write;
use std::path::PathBuf;

/// Says that the running test is skipped, and why. With `ORIEL_NO_SKIP=1` it fails instead.
pub fn skip(reason: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    let forbidden = std::env::var_os("ORIEL_NO_SKIP").is_some_and(|value| value == "1");
    assert!(!forbidden, "{test} would be skipped, which ORIEL_NO_SKIP forbids: {reason}");
    // Not `eprintln!`, whose output the harness hides for a test that passes.
    _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
}

/// Where a program is: in `PATH`, or among the system programs that an ordinary user's `PATH` leaves out.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let directories = std::env::split_paths(&path).chain(["/usr/sbin".into(), "/sbin".into()]);
    directories.map(|directory| directory.join(&file)).find(|path| path.is_file())
}

/// Whether a program is installed. If not, the test counts as [skipped](skip) and should return.
#[must_use]
pub fn require(program: &str) -> bool {
    let found = find_program(program).is_some();
    if !found {
        skip(&format!("{program} is not installed"));
    }
    found
}
