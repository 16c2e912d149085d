//! The files that output names as images: which are read, and which are removed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use oriel_test_support::{Instance, Sshd};

use crate::images::{output, read, replayed};
use crate::{run, submit, with_shell};

/// Prints a command with the keys `$1` that names the file `$2`.
const NAME: &str = r#"printf '\033_Ga=T,i=7,f=24,s=2,v=1,%s;%s\033\\' "$1" "$(printf %s "$2" | base64)"
"#;
/// Prints the file `request`, and then the terminal's answer.
const ASK: &str = r#"stty raw -echo
cat ~/request
read -r -d '\' answer
stty sane
answer=${answer#*;}
echo "${answer%?}"
"#;
const REFUSED: &str = "EBADF:the data cannot be read as such an image";
const PNG: &[u8] = include_bytes!("../../docs/window.png");

struct Shell {
    oriel: Instance,
    session: String,
}

impl Shell {
    fn new() -> Self {
        let (oriel, session) = with_shell("bash");
        oriel.write("name", NAME);
        oriel.write("ask", ASK);
        Self { oriel, session }
    }

    /// A file that was written ten seconds before any command.
    fn earlier_file(&self, name: impl AsRef<Path>, contents: &[u8]) -> PathBuf {
        let path = self.oriel.home().join(name);
        fs::write(&path, contents).unwrap();
        let time = SystemTime::now() - Duration::from_secs(10);
        File::open(&path).unwrap().set_modified(time).unwrap();
        path
    }

    /// Saves a request for a file, and then runs a `command` that prints it.
    fn answer(&self, keys: &str, name: impl AsRef<Path>, command: &str) -> String {
        let name = name.as_ref().display();
        run(&self.oriel, &self.session, &format!("bash name {keys} {name} >request"));
        output(&self.oriel, &self.session, command)
    }
}

#[test]
fn what_a_command_has_made_is_read_and_is_removed_if_it_is_temporary() {
    let shell = Shell::new();
    let answer = |keys, name: &str| {
        shell.oriel.write("make", format!("printf rgbRGB >{name}; bash ask"));
        let path = shell.oriel.home().join(name);
        (shell.answer(keys, &path, "bash make"), path.exists())
    };
    assert_eq!(answer("t=f", "tty-graphics-protocol"), ("OK".into(), true));
    assert_eq!(answer("t=t", "picture"), ("OK".into(), true));
    assert_eq!(answer("t=t", "tty-graphics-protocol"), ("OK".into(), false));
    // This is how icat asks whether it may name any file.
    assert_eq!(answer("t=t,a=q", "tty-graphics-protocol"), (REFUSED.into(), false));
    if cfg!(target_os = "linux") {
        let name = format!("/oriel-test-{}", std::process::id());
        let make = format!("printf 'rgbRGB and more' >/dev/shm{name}; bash ask; bash ask");
        assert_eq!(shell.answer("t=s", &name, &make), format!("OK\n{REFUSED}"));
    }

    fs::remove_file(shell.oriel.home().join("picture")).unwrap();
    let (_, screen) = replayed(&shell.oriel, &shell.session);
    assert_eq!(screen["images"], read(&shell.oriel, &shell.session)["images"]);
    assert_eq!(screen["images"][0]["width"], 2);
}

#[test]
fn an_earlier_file_is_read_only_if_the_command_names_it_and_is_never_removed() {
    let shell = Shell::new();
    let path = shell.earlier_file("tty-graphics-protocol.png", PNG);
    let mark = r"printf '\e]133;D\a\e]133;A\a\e]133;C;cmdline_url=%s\a' ~/tty-*";
    shell.oriel.write("marks", mark);
    for command in ["bash ask", "bash marks; bash ask"] {
        assert_eq!(shell.answer("t=t,f=100", &path, command), REFUSED, "{command}");
    }
    assert_eq!(read(&shell.oriel, &shell.session).get("images"), None);
    for command in ["bash ask tty-*", ": ~/tty-graphics-protocol.png; bash ask"] {
        assert_eq!(shell.answer("t=t,f=100", &path, command), "OK", "{command}");
    }
    assert!(path.exists());

    // No process has the name, and the command's start comes in one piece with the request.
    run(&shell.oriel, &shell.session, "request=$(sed s/i=7/q=2/ request); clear");
    let line = r#": tty-graphics-protocol.png; printf '%s\n' "$request" shown$((6 * 7))"#;
    submit(&shell.oriel, &shell.session, line);
    shell.oriel.wait_for_text(&shell.session, "shown42");
    assert!(read(&shell.oriel, &shell.session)["images"].is_array());
}

#[test]
fn every_refusal_has_the_same_words_and_records_nothing_of_the_file() {
    let shell = Shell::new();
    shell.earlier_file("short", b"pass");
    run(&shell.oriel, &shell.session, "mkfifo pipe; ln -s /dev/zero link");
    let names = ["~/none", "~/short", "~/pipe", "~/link", "~", "ask", "/proc/self/environ"];
    for name in names.into_iter().chain(["/etc/passwd"]) {
        assert_eq!(shell.answer("t=f", name, &format!("bash ask {name}")), REFUSED, "{name}");
    }
    assert_eq!(shell.answer("t=s", "../../etc/passwd", "bash ask /etc/passwd"), REFUSED);
    let (file, _) = replayed(&shell.oriel, &shell.session);
    assert!(!file.contains("cGFzcw"), "a file that is no image has been recorded");
}

#[test]
fn output_from_another_machine_reaches_no_file_at_once_or_later() {
    let shell = Shell::new();
    let Some(sshd) = Sshd::start(&shell.oriel) else { return };
    let home = shell.oriel.home().display();
    let path = shell.earlier_file("tty-graphics-protocol", b"rgbRGB");
    // The scripts hide from the command line what they run.
    let login = &sshd.login;
    shell.oriel.write(
        "saving",
        format!("{login} cat {home}/request >fetched; mv fetched request; bash ask"),
    );
    assert_eq!(shell.answer("t=t", &path, "bash saving"), REFUSED);
    assert_eq!(output(&shell.oriel, &shell.session, "bash ask"), REFUSED);
    // While it is connected, not even a new file is read.
    shell.oriel.write("far", format!("touch tty-*; {login} -qt HOME={home} bash {home}/ask"));
    assert_eq!(shell.answer("t=t", &path, "bash far"), REFUSED);
    assert!(path.exists());
    assert_eq!(read(&shell.oriel, &shell.session).get("images"), None);
}
