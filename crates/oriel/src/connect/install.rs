//! Copying Oriel to another machine.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Stdio;

use oriel_link::{INSTALL_PATH, Ssh};
use oriel_protocol::{MachineName, Release, background};
use oriel_screen::text::one_line;

use crate::failure::Failure;
use crate::output;

/// The exit code of the copying script if the copy does not run there.
const DOES_NOT_RUN: i32 = 86;
/// It stands before the system's name, since a login may print anything.
const SYSTEM_LABEL: &str = "oriel-system:";

/// An operating system and a processor, as Rust names them.
#[derive(PartialEq, Eq)]
struct System {
    os: String,
    arch: String,
}

impl System {
    fn of_uname(words: &str) -> Option<Self> {
        let mut words = words.split_whitespace();
        let os = one_line(words.next()?, 40).to_lowercase().replace("darwin", "macos");
        let arch =
            one_line(words.next()?, 40).replace("arm64", "aarch64").replace("amd64", "x86_64");
        Some(Self { os, arch })
    }

    /// What to do when this program is of no use on it.
    fn advice(&self, name: MachineName) -> String {
        let Self { os, arch } = self;
        let release = Release::current();
        let fetch = match os.as_str() {
            "linux" => {
                format!(
                    "Fetch oriel-headless-{release}-{arch}-unknown-linux-gnu.tar.gz from the release"
                )
            }
            _ => format!("Fetch or build Oriel {release} for {arch} {os}"),
        };
        format!("{fetch}, unpack it, and run `oriel connect {name} --install --binary FILE`.")
    }
}

pub fn cannot_run_ssh(error: io::Error) -> Failure {
    Failure::failed(format!("cannot run ssh: {error}"))
}

/// Copies `binary`, or this program if it fits. What is there already is replaced only by a copy that runs.
pub fn install(
    ssh: &Ssh,
    name: MachineName,
    binary: Option<&Path>,
    has_agreed: bool,
) -> Result<(), Failure> {
    let own = background::program().map_err(Failure::failed)?;
    let path = binary.unwrap_or(&own);
    let file = File::open(path)
        .map_err(|error| Failure::usage(format!("cannot read {}: {error}", path.display())))?;
    let system = find_system(ssh, name)?;
    if binary.is_none() && system != (System { os: OS.into(), arch: ARCH.into() }) {
        let System { os, arch } = &system;
        let advice = system.advice(name);
        return Err(Failure::failed(format!(
            "{name} runs {arch} {os}, which this program does not fit. {advice}"
        )));
    }
    if !has_agreed {
        ask(&format!("Copy {} to ~/{INSTALL_PATH} on {name}?", path.display()))?;
    }
    let bytes = file.metadata().map_err(Failure::failed)?.len();
    output::note(format!("Copying {:.1} MB to {name}.", bytes as f64 / 1e6));
    let script = format!(
        "oriel=\"$HOME/{INSTALL_PATH}\"; new=\"$oriel.new.$$\"; mkdir -p \"${{oriel%/*}}\" || exit 1; \
         cat >\"$new\" && test $(wc -c <\"$new\") -eq {bytes} && chmod 755 \"$new\" || {{ rm -f \"$new\"; exit 1; }}; \
         \"$new\" host link --help >/dev/null || {{ rm -f \"$new\"; exit {DOES_NOT_RUN}; }}; \
         mv -f \"$new\" \"$oriel\""
    );
    let status =
        ssh.asking(&script).stdin(file).stdout(Stdio::null()).status().map_err(cannot_run_ssh)?;
    match status.code() {
        Some(0) => {
            output::note(format!("Installed ~/{INSTALL_PATH} on {name}."));
            Ok(())
        }
        Some(DOES_NOT_RUN) => Err(Failure::failed(format!(
            "{} does not run on {name}, so nothing was installed. {}",
            path.display(),
            system.advice(name)
        ))),
        _ => Err(Failure::failed(format!("the copy to {name} has failed ({status})"))),
    }
}

fn find_system(ssh: &Ssh, name: MachineName) -> Result<System, Failure> {
    let mut command = ssh.asking(&format!("echo {SYSTEM_LABEL} $(uname -sm)"));
    let output =
        command.stdin(Stdio::null()).stderr(Stdio::inherit()).output().map_err(cannot_run_ssh)?;
    let text = String::from_utf8_lossy(&output.stdout);
    let system = text.rsplit_once(SYSTEM_LABEL).and_then(|(_, words)| System::of_uname(words));
    system.ok_or_else(|| {
        Failure::failed(format!("cannot reach {name}: ssh has ended ({})", output.status))
    })
}

fn ask(question: &str) -> Result<(), Failure> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(Failure::failed)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Failure::failed("nothing was installed")),
    }
}
