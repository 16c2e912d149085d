//! Real programs on real pseudoterminals.
#![cfg(unix)]

use std::time::{Duration, Instant};

use oriel_pty::{
    Background, Epoch, Exit, Launch, MAX_UNWRITTEN, Pty, Read, SpawnError, WindowSize, WriteError,
    lineage, signal_name,
};

const PATIENCE: Duration = Duration::from_secs(30);

fn launch(argv: &[&str]) -> Launch {
    Launch {
        argv: argv.iter().map(Into::into).collect(),
        cwd: "/".into(),
        env: vec![("PATH".into(), std::env::var_os("PATH").unwrap())],
        size: WindowSize { cols: 80, rows: 24, cell_pixels: (9, 18) },
    }
}

fn sh(script: &str) -> Pty {
    Pty::spawn(&launch(&["sh", "-c", script])).unwrap()
}

/// Reads until `done` holds for the output so far, or the child ends.
fn read_until(pty: &Pty, mut done: impl FnMut(&str) -> bool) -> (String, Option<Exit>) {
    let start = Instant::now();
    let mut text = String::new();
    let mut buffer = vec![0; 65536];
    while !done(&text) {
        assert!(
            start.elapsed() < PATIENCE,
            "gave up with {:?} after {:?}",
            pty.facts(),
            text.get(..2000).unwrap_or(&text)
        );
        match pty.read(&mut buffer, Some(Duration::from_millis(5))) {
            Read::Data(count) => text += &String::from_utf8_lossy(&buffer[..count]),
            Read::Idle => {}
            Read::Exited(exit) => return (text, Some(exit)),
        }
    }
    (text, None)
}

struct Finished {
    text: String,
    exit: Exit,
}

fn finish(pty: &Pty) -> Finished {
    let (text, exit) = read_until(pty, |_| false);
    Finished { text, exit: exit.unwrap() }
}

fn first_line(pty: &Pty) -> String {
    let (text, _) = read_until(pty, |text| text.contains('\n'));
    text.lines().next().unwrap().to_owned()
}

#[test]
fn the_exit_comes_after_the_last_output() {
    for _ in 0..20 {
        let pty = sh("seq 3000; exit 7");
        let Finished { text, exit } = finish(&pty);
        assert_eq!((text.lines().count(), exit), (3000, Exit { code: Some(7), signal: None }));
        assert_eq!(pty.read(&mut [0; 8], None), Read::Exited(exit));
        assert_eq!(pty.write(b"x"), Err(WriteError::Closed));
    }
}

#[test]
fn a_signal_is_given_by_number() {
    let Finished { exit, .. } = finish(&sh("kill -TERM $$"));
    assert_eq!((exit.code, exit.signal.map(signal_name)), (None, Some("SIGTERM".into())));
}

#[test]
fn a_background_job_that_holds_or_floods_the_terminal_does_not_delay_the_exit() {
    for job in ["sleep 600", "yes"] {
        let pty = sh(&format!("trap '' HUP; {job} & echo last"));
        let Finished { text, exit } = finish(&pty);
        assert!(text.contains("last") && exit.code == Some(0));
        assert!(job == "yes" || pty.has_jobs());
        pty.terminate();
        assert!(!pty.has_jobs());
    }
}

#[test]
fn a_program_may_close_its_terminal_and_open_it_again() {
    let pty = sh("exec <&- >&- 2>&-; sleep 0.05; echo back >/dev/tty");
    assert_eq!(finish(&pty).text, "back\r\n");
}

#[test]
fn what_cannot_start_is_an_error() {
    let error = |launch: Launch| Pty::spawn(&launch).err().unwrap();
    assert!(matches!(error(launch(&[])), SpawnError::NoProgram));
    assert!(matches!(error(launch(&["no-such-program"])), SpawnError::NotFound(_)));
    assert!(matches!(error(launch(&["/etc/passwd"])), SpawnError::Program { .. }));
    assert!(matches!(error(launch(&["echo", "a\0b"])), SpawnError::Program { .. }));
    assert!(matches!(
        error(Launch { cwd: "/no/such".into(), ..launch(&["true"]) }),
        SpawnError::Directory { .. }
    ));
    assert!(matches!(
        error(Launch { cwd: "/etc/passwd".into(), ..launch(&["true"]) }),
        SpawnError::Directory { .. }
    ));
    let elsewhere = vec![("PATH".into(), "/no/such".into())];
    assert!(matches!(
        error(Launch { env: elsewhere, ..launch(&["true"]) }),
        SpawnError::NotFound(_)
    ));
}

#[test]
fn a_program_is_found_as_a_shell_would_find_it() {
    let directory = tempfile::tempdir().unwrap();
    let cwd = directory.path().to_owned();
    let prepare =
        "mkdir -p a/tool b c; echo 'echo \"ran $1\"' | tee b/tool >c/tool; chmod +x c/tool";
    finish(&Pty::spawn(&Launch { cwd: cwd.clone(), ..launch(&["sh", "-c", prepare]) }).unwrap());
    let with_path = |program, path: &str| {
        let env = vec![("PATH".into(), "/overridden".into()), ("PATH".into(), path.into())];
        Pty::spawn(&Launch { cwd: cwd.clone(), env, ..launch(&[program, "it"]) })
    };
    // Past a directory and a file that may not be executed, to a script with no `#!` line.
    assert_eq!(finish(&with_path("tool", "a:b:c").unwrap()).text, "ran it\r\n");
    assert_eq!(finish(&with_path("c/tool", "").unwrap()).text, "ran it\r\n");
    assert!(matches!(with_path("tool", "a:b"), Err(SpawnError::Program { .. })));
}

#[test]
fn the_child_gets_only_the_given_environment_and_a_utf8_terminal() {
    let launch = Launch { env: vec![("A".into(), "b c".into())], ..launch(&["/usr/bin/env"]) };
    assert_eq!(finish(&Pty::spawn(&launch).unwrap()).text, "A=b c\r\n");
    assert!(finish(&sh("stty -a")).text.split_whitespace().any(|word| word == "iutf8"));
}

#[test]
fn a_megabyte_reaches_a_slow_reader_in_order_and_too_much_is_refused_whole() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("input");
    let bytes: Vec<u8> = (0..250_000u32).flat_map(u32::to_le_bytes).collect();
    let pty =
        sh(&format!("stty raw -echo; echo ready; head -c {} >'{}'", bytes.len(), file.display()));
    first_line(&pty);
    assert_eq!(pty.line_limit(), None);
    pty.write(&bytes[..600_000]).unwrap();
    assert_eq!(pty.write(&vec![b'x'; MAX_UNWRITTEN]), Err(WriteError::Full));
    pty.write(&bytes[600_000..]).unwrap();
    finish(&pty);
    assert!(std::fs::read(file).unwrap() == bytes);
}

#[test]
fn a_line_at_the_limit_arrives_whole() {
    let pty = sh("stty -echo; echo ready; read line; echo ${#line}");
    first_line(&pty);
    let limit = pty.line_limit().unwrap();
    pty.write(format!("{}\n", "x".repeat(limit)).as_bytes()).unwrap();
    assert_eq!(first_line(&pty), limit.to_string());
}

#[test]
fn a_wake_ends_a_read_and_is_not_lost_when_it_comes_first() {
    let pty = sh("exec sleep 600");
    pty.wake();
    assert_eq!(pty.read(&mut [0; 8], None), Read::Idle);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| pty.read(&mut [0; 8], None));
        pty.wake();
        assert_eq!(reader.join().unwrap(), Read::Idle);
    });
}

#[test]
fn the_size_is_the_kernels() {
    let pty = sh("stty -echo; echo ready; read go; stty size; stty cols 50");
    first_line(&pty);
    let size = WindowSize { cols: 100, rows: 30, cell_pixels: (10, 20) };
    pty.resize(size);
    assert_eq!(pty.size(), size);
    pty.write(b"\n").unwrap();
    assert_eq!(finish(&pty).text, "30 100\r\n");
    assert_eq!(pty.size().cols, 50);
}

#[test]
fn directory_jobs_and_lineage_follow_the_child() {
    let pty = sh("cd /usr; stty -echo; echo ready; read go; sleep 600 & echo $!; wait");
    first_line(&pty);
    assert_eq!((pty.cwd(), pty.has_jobs()), (Some("/usr".into()), false));
    let before = Epoch::now();
    pty.write(b"\n").unwrap();
    let job = first_line(&pty).parse().unwrap();
    // It has the shell's name until it has started its program.
    let start = Instant::now();
    while pty.job_since(before).unwrap() != "sleep" {
        assert!(start.elapsed() < PATIENCE);
    }
    assert_eq!(pty.job_since(Epoch::now()), None);
    assert!(pty.has_jobs() && lineage(job).contains(&pty.pid()));
    assert!(pty.contains(job) && !pty.contains(std::process::id()));
    assert!(!lineage(std::process::id()).contains(&pty.pid()));
}

#[test]
fn dropping_types_nothing_and_leaves_no_zombie() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("ran");
    let pty = sh(&format!("trap '' HUP; echo ready; read line && touch '{}'", file.display()));
    first_line(&pty);
    pty.write(b"half typed").unwrap();
    let pid = rustix::process::Pid::from_raw(pty.pid() as i32).unwrap();
    drop(pty);
    assert!(!file.exists() && rustix::process::test_kill_process(pid).is_err());
}

#[cfg(target_os = "linux")]
mod linux {
    use oriel_pty::Blocked;

    use super::*;

    fn is_alive(pid: &str) -> bool {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
    }

    /// Waits for "ready", then until the job has the given name and waits in the given way.
    fn reaches(script: &str, name: &str, blocked: Blocked) -> Pty {
        let pty = sh(script);
        read_until(&pty, |text| text.contains("ready"));
        let (_, exit) = read_until(&pty, |_| {
            let facts = pty.facts();
            (&*facts.foreground, facts.blocked) == (name, blocked)
        });
        assert_eq!(exit, None, "{script}");
        pty
    }

    #[test]
    fn the_child_inherits_no_descriptor_and_no_signal_state() {
        let _stray = rustix::io::dup(std::fs::File::open("/dev/null").unwrap()).unwrap();
        // SAFETY: nothing in these tests uses the two signals, and the set is initialized first.
        unsafe {
            libc::signal(libc::SIGUSR1, libc::SIG_IGN);
            let mut set = std::mem::zeroed();
            libc::sigaddset(&mut set, libc::SIGUSR2);
            libc::pthread_sigmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
        }
        let run = |argv| finish(&Pty::spawn(&launch(argv)).unwrap()).text;
        // The fourth is the directory that `ls` is reading.
        assert_eq!(run(&["ls", "-m", "/proc/self/fd"]), "0, 1, 2, 3\r\n");
        let masks = run(&["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]);
        let masks: Vec<_> =
            masks.lines().map(|line| u64::from_str_radix(&line[8..], 16).unwrap()).collect();
        // The C library keeps signals 32 and 33 to itself.
        assert_eq!([masks[0], masks[1] & !(3 << 31)], [0, 0]);
    }

    #[test]
    fn terminate_ends_stubborn_stopped_and_nested_jobs_but_not_what_left() {
        let pty = sh("set -m; sleep 600 & a=$!; kill -STOP $a; trap '' HUP; sh -c 'sleep 600; :' & b=$!; set +m
            setsid sh -c \"echo $a $b \\$\\$; exec sleep 600\" & wait");
        let pids = first_line(&pty);
        let [stopped, nested, left] = pids.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{pids}")
        };
        pty.terminate();
        assert_eq!(finish(&pty).exit.signal, Some(libc::SIGKILL));
        assert_eq!(
            [is_alive(stopped), is_alive(nested), is_alive(left), pty.has_jobs()],
            [false, false, true, false]
        );
        // SAFETY: takes only integers; the process is the one that this test started.
        unsafe { libc::kill(left.parse().unwrap(), libc::SIGKILL) };
    }

    #[test]
    fn readers_are_told_from_sleepers_wherever_they_are_in_the_job() {
        assert!(
            reaches("echo ready; read line", "sh", Blocked::Reading).facts().leader_in_foreground
        );
        reaches("echo ready; sleep 600; :", "sleep", Blocked::Elsewhere);
        reaches("echo ready; sleep 600 | cat", "sleep", Blocked::Elsewhere);
        reaches("echo ready; sleep 600 | head -n1 /dev/tty", "head", Blocked::Reading);
        let job = reaches(
            "set -m; echo ready; sleep 600 | head -n1 /dev/tty; :",
            "head",
            Blocked::Reading,
        );
        assert!(!job.facts().leader_in_foreground);
        let password =
            reaches("stty -echo; echo ready; read secret", "sh", Blocked::Reading).facts();
        assert!(password.canonical && !password.echo);
    }

    #[test]
    fn a_job_that_was_just_answered_is_not_reading() {
        for _ in 0..30 {
            let pty = reaches("echo ready; read line; exec sleep 600", "sh", Blocked::Reading);
            pty.write(b"\n").unwrap();
            assert_ne!(pty.facts().blocked, Blocked::Reading);
        }
    }

    #[test]
    fn polling_counts_only_when_it_includes_the_terminal() {
        if !oriel_test_support::require("python3") {
            return;
        }
        let python =
            |code: &str| format!("exec python3 -c 'import ctypes, os, select, threading\n{code}'");
        for wait in ["select.select([fd], [], [])", "p = select.poll()", "p = select.epoll()"] {
            let wait = if wait.starts_with('p') {
                format!("{wait}; p.register(fd, 1); p.poll()")
            } else {
                wait.into()
            };
            let on_a_thread = format!(
                "def wait(): print(\"ready\"); {wait}\nthreading.Thread(target=wait).start()"
            );
            reaches(&python(&format!("fd = 0\n{on_a_thread}")), "python3", Blocked::Polling);
            let pty = reaches(
                &python(&format!("fd = os.pipe()[0]\n{on_a_thread}")),
                "python3",
                Blocked::Elsewhere,
            );
            for _ in 0..20 {
                assert_eq!(pty.facts().blocked, Blocked::Elsewhere);
            }
        }
        // Closed to an ordinary user's inspection, as `sudo` is.
        reaches(
            &python("ctypes.CDLL(None).prctl(4, 0); print(\"ready\"); os.read(0, 1)"),
            "python3",
            Blocked::Reading,
        );
    }

    #[test]
    fn node_polls_the_terminal_only_when_it_listens() {
        if !oriel_test_support::require("node") {
            return;
        }
        reaches(
            "node -e 'process.stdin.resume(); console.log(\"ready\")'; :",
            "node",
            Blocked::Polling,
        );
        reaches(
            "node -e 'setTimeout(() => 0, 6e5); console.log(\"ready\")'; :",
            "node",
            Blocked::Elsewhere,
        );
    }
}

#[test]
fn an_interrupt_does_not_wait_behind_input_that_nobody_reads() {
    let pty = sh("stty -echo; echo ready; exec sleep 100");
    read_until(&pty, |text| text.contains("ready"));
    pty.write("a line\n".repeat(40_000).as_bytes()).unwrap();
    assert!(pty.unwritten() > 0 && !pty.input_is_read());
    pty.write(b"\x03").unwrap();
    let (_, exit) = read_until(&pty, |_| false);
    assert_eq!(exit.unwrap().signal, Some(libc::SIGINT));
}

#[test]
fn only_a_job_that_was_started_since_an_epoch_is_in_its_background() {
    let before = Epoch::now();
    let pty = sh("set -m; sleep 100 & echo one; read x; (sleep 100 &); echo two; read x");
    read_until(&pty, |text| text.contains("one"));
    let between = Epoch::now();
    assert_eq!(pty.background_since(before), Background::Job);
    assert_eq!(pty.background_since(between), Background::Nothing);
    pty.write(b"\n").unwrap();
    read_until(&pty, |text| text.contains("two"));
    assert_eq!(pty.background_since(between), Background::Orphans);
}

#[test]
fn the_image_changes_when_the_child_replaces_its_program() {
    let pty = sh("echo one; read x; exec sh -c 'echo two; read x'");
    read_until(&pty, |text| text.contains("one"));
    let first = pty.image().unwrap();
    assert_eq!(pty.image().unwrap(), first);
    pty.write(b"\n").unwrap();
    read_until(&pty, |text| text.contains("two"));
    assert_ne!(pty.image().unwrap(), first);
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_that_waits_for_the_terminal_can_be_at_work_too() {
    let is_reading = |pty: &Pty| pty.facts().blocked == oriel_pty::Blocked::Reading;
    let busy = sh("while :; do :; done & read line");
    read_until(&busy, |_| is_reading(&busy));
    assert!(busy.job_is_working());
    let resting = sh("read line");
    read_until(&resting, |_| is_reading(&resting));
    assert!(!resting.job_is_working());
}
