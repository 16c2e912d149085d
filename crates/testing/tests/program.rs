//! The library, as another project's tests use it.
#![cfg(unix)]

use std::time::Duration;

use oriel_playback::{Input, Options, play};
use oriel_testing::{Error, GoldenMode, Launch};

fn shell(program: &str) -> Launch {
    Launch::new("sh").args(["-c", program]).size(30, 4).goldens(GoldenMode::Compare)
}

#[test]
fn a_failed_check_reads_as_a_diff_and_leaves_a_recording() -> Result<(), Error> {
    let directory = tempfile::tempdir()?;
    let golden = directory.path().join("golden.txt");
    let cast = directory.path().join("out/run.cast");
    let greeter = |word| shell("echo $WORD; read x").env("WORD", word);
    let mut program = greeter("hello").goldens(GoldenMode::Update).spawn()?;
    program.wait("hello")?;
    program.check(&golden)?;
    greeter("hello").spawn()?.check(&golden)?;

    let mut program = greeter("hullo").timeout(Duration::from_secs(2)).record_to(&cast).spawn()?;
    let printed = format!("{:?}", program.check(&golden).unwrap_err());
    assert!(
        printed.contains("\n-hello\n+hullo\n") && printed.contains("ORIEL_UPDATE=1"),
        "{printed}"
    );
    drop(program);
    let mut input = Input::new(&cast, None);
    let played = play(&mut input, &Options::default(), &mut std::io::sink(), &mut |_| {}).unwrap();
    played.verify().unwrap();
    assert_eq!(played.screen.text().trim(), "hullo");
    Ok(())
}

#[test]
fn dropping_it_ends_the_program() -> Result<(), Error> {
    let mut program = shell("trap '' HUP; echo $$; read x").spawn()?;
    program.wait(r"\d")?;
    let is_alive = format!("kill -0 {}", program.screen().text().trim());
    shell(&is_alive).spawn()?.exit_code(0)?;
    drop(program);
    shell(&is_alive).spawn()?.exit_code(1)
}

#[test]
fn the_next_input_keeps_its_distance_from_an_escape() -> Result<(), Error> {
    let mut program = shell("cat").spawn()?;
    let sent_at = std::time::Instant::now();
    program.keys("escape")?;
    program.text("x")?;
    assert!(sent_at.elapsed() >= Duration::from_millis(100));
    Ok(())
}

#[test]
fn mistakes_are_errors() -> Result<(), Error> {
    assert!(matches!(Launch::new("no-such-program").spawn(), Err(Error::Start(_))));
    assert!(matches!(shell("true").size(0, 0).spawn(), Err(Error::Invalid(_))));
    let mut program = shell("echo text").spawn()?;
    assert!(matches!(program.keys("entre"), Err(Error::Invalid(_))));
    assert!(matches!(program.check_text("other"), Err(Error::Step { .. })));
    assert!(matches!(program.exit_code(1), Err(Error::Step { .. })));
    Ok(())
}

#[test]
fn a_recording_replaces_no_program_no_golden_and_nothing_at_a_failed_start() -> Result<(), Error> {
    let directory = tempfile::tempdir()?;
    let file = directory.path().join("file.txt");
    std::fs::write(&file, "precious")?;
    assert!(matches!(Launch::new(&file).record_to(&file).spawn(), Err(Error::Invalid(_))));
    let missing = Launch::new("no-such-program").record_to(&file);
    assert!(matches!(missing.spawn(), Err(Error::Start(_))));
    assert_eq!(std::fs::read_to_string(&file)?, "precious");

    let mut program = shell("read x").goldens(GoldenMode::Update).record_to(&file).spawn()?;
    assert!(matches!(program.check(&file), Err(Error::Invalid(_))));
    Ok(())
}
