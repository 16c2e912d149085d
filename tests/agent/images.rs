//! Images: what agents and viewers are told of them, and how they last.

use std::fs;

use oriel_protocol::viewer::{Scroll, ToHost, ToViewer};
use oriel_test_support::{Instance, Value, Viewer, json, require};

use crate::{assert_has, run, string, submit, with_shell};

pub fn read(oriel: &Instance, session: &str) -> Value {
    oriel.call("read_screen", json!({ "session": session }))
}

pub fn output(oriel: &Instance, session: &str, command: &str) -> String {
    string(&run(oriel, session, command)["output"]).trim().into()
}

/// Exports the session, checks that the file verifies, and gives its text and its last screen.
pub fn replayed(oriel: &Instance, session: &str) -> (String, Value) {
    let export = oriel.call("export_replay", json!({ "session": session }));
    let path = string(&export["path"]);
    oriel.run(&["replay", path, "--verify"]).success();
    (fs::read_to_string(path).unwrap(), oriel.run(&["replay", path, "--json"]).json())
}

#[test]
fn an_agent_is_told_where_an_image_is_and_none_of_its_data() {
    let (oriel, session) = with_shell("bash");
    oriel.write_image("plot", 64, 48);
    let placeholders = r"printf '\e_Ga=T,U=1,i=1,q=2,f=24,s=1,v=1,c=2,r=1;AAAA\e\\\e[31m%s\e[m.\n'";
    let command =
        format!("clear; cat plot.apc; echo; {placeholders} '\u{10eeee}\u{305}\u{10eeee}'");
    oriel.write("show", command);
    assert_eq!(run(&oriel, &session, "bash show; echo done")["output"], "\n  .\ndone");
    let screen = read(&oriel, &session);
    let image = |row, rows, cols, width, height| json!({ "row": row, "col": 0, "rows": rows, "cols": cols, "width": width, "height": height });
    assert_eq!(screen["images"], json!([image(0, 2, 10, 64, 48), image(2, 1, 2, 1, 1)]));
    assert_eq!(screen["lines"][2], "  .");
    let export = oriel.call("export_replay", json!({ "session": session }));
    for options in [&[][..], &["--scrollback"], &["--json", "--attributes"]] {
        let text = oriel.run(&[&["replay", string(&export["path"])], options].concat()).success();
        assert!(text.contains("  .") && !text.contains('\u{10eeee}'), "{options:?}: {text}");
    }
    let text = oriel.text("read_screen", json!({ "session": session }));
    let named = "[image of 64x48 pixels in rows 0-1, columns 0-9]";
    assert!(text.contains(named) && text.contains("capture_screen"), "{text}");
    run(&oriel, &session, "clear");
    assert_eq!(read(&oriel, &session).get("images"), None);
}

#[test]
fn an_agent_is_told_that_an_image_is_damaged() {
    let (oriel, session) = with_shell("bash");
    // The data is the header of a zlib stream, and nothing more.
    run(&oriel, &session, r"printf '\e_Ga=T,o=z,s=9,v=9;eJw=\e\\\n'");
    assert_eq!(read(&oriel, &session)["images"][0]["damaged"], true);
    assert_eq!(replayed(&oriel, &session).1["images"][0]["damaged"], true);
    assert!(oriel.text("read_screen", json!({ "session": session })).contains("[damaged image"));
}

#[test]
fn with_no_window_the_terminal_has_a_size_in_pixels() {
    let (oriel, session) = with_shell("bash");
    let script = "import fcntl, struct, termios\n\
        rows, cols, x, y = struct.unpack('4H', fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)))\n\
        print(x / cols, y / rows)";
    oriel.write("size.py", script);
    assert_eq!(output(&oriel, &session, "python3 size.py"), "9.0 20.0");
}

#[test]
fn a_screenshot_leaves_the_recording_whole_and_outlasts_restarts_and_crashes() {
    let oriel = Instance::open();
    let session = oriel.spawn(&["bash"]);
    // It is larger than the recorder's bound.
    let pixels = oriel.write_image("shot", 1280, 960);
    let path = oriel.home().join("small");
    run(&oriel, &session, "echo before$((6 * 7)); clear");
    assert_eq!(output(&oriel, &session, "cat shot.apc; echo; echo after"), "after");
    let name =
        format!(r"printf '\e_Ga=T,f=24,s=2,v=1,t=f;%s\e\\\n' $(printf {path:?} | base64 -w0)");
    run(&oriel, &session, &format!("printf rgbRGB >small; {name}; echo shown"));
    fs::remove_file(path).unwrap();
    let before = read(&oriel, &session);
    assert_eq!(before["images"].as_array().unwrap().len(), 2);

    oriel.kill_host();
    assert_eq!(read(&oriel, &session)["hash"], before["hash"]);
    oriel.run(&["host", "restart"]).success();
    assert_eq!(read(&oriel, &session)["hash"], before["hash"]);
    let (file, screen) = replayed(&oriel, &session);
    assert!(file.contains("before42") && file.contains("\n# oriel-cell 9x20\n"));
    assert_eq!(screen["hash"], before["hash"]);

    let mut viewer = Viewer::connect(&oriel);
    let id = session.parse().unwrap();
    viewer.view(id);
    assert!(viewer.wait_for_text(id, "after").images[0].image.bitmap().rgba() == &pixels);
}

#[test]
fn a_viewer_gets_each_bitmap_once_and_finds_it_in_the_history() {
    let (oriel, session) = with_shell("bash");
    let id = session.parse().unwrap();
    let pixels = oriel.write_image("plot", 300, 200);
    let mut viewer = Viewer::connect(&oriel);
    viewer.view(id);
    let mut pixel_bytes = 0;
    for round in 0..4 {
        let show = if round == 0 { "cat plot.apc" } else { ":" };
        viewer.type_text(id, &format!("{show}; echo; echo round$(({round}))\r"));
        viewer.receive(|viewer, message| {
            let ToViewer::Frames(frames) = message else { return None };
            pixel_bytes += frames[0].screen.pixel_bytes();
            viewer.screen(id)?.text().contains(&format!("round{round}")).then_some(())
        });
    }
    assert_eq!(pixel_bytes, pixels.len());

    viewer.type_text(id, "seq 5000\r");
    assert_eq!(viewer.wait_for_text(id, "4999").images, []);
    viewer.send(&ToHost::Scroll { session: id, scroll: Scroll::Line(0) });
    assert!(viewer.wait_for_text(id, "round0").images[0].image.bitmap().rgba() == &pixels);
}

#[test]
fn chafa_and_img2sixel_show_a_picture_in_each_protocol() {
    if !require("chafa") || !require("img2sixel") {
        return;
    }
    let (oriel, session) = with_shell("bash");
    let picture = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/window.png");
    let chafa = ["kitty", "sixel", "iterm"].map(|format| format!("chafa -f {format} -s 20x6"));
    for command in chafa.into_iter().chain(["img2sixel -w 180".into()]) {
        assert_eq!(output(&oriel, &session, &format!("clear; {command} {picture}; echo")), "");
        let screen = read(&oriel, &session);
        let [image] = &screen["images"].as_array().expect(&command)[..] else { panic!("{screen}") };
        let cols = image["cols"].as_u64().unwrap();
        assert!(image["row"] == 0 && (15..=20).contains(&cols), "{command}: {image}");
    }
}

#[test]
fn text_behind_an_image_that_was_cut_off_is_not_lost_unsaid() {
    let (oriel, session) = with_shell("bash");
    for start in [r"\033Pq#0~~~", r"\033_Ga=T,f=100;QUJD", r"\033]1337;File=inline=1:QUJD"] {
        let command = format!(r"printf '{start}\nERROR: plot failed\nagain\n'; false");
        let result = run(&oriel, &session, &command);
        assert_eq!(result["output"], "\nERROR: plot failed\nagain");
        assert!(string(&result["missing"][0]).contains("cut off"), "{result}");
    }
}

#[test]
fn waits_and_input_see_the_text_behind_an_image_that_was_cut_off() {
    let (oriel, session) = with_shell("bash");
    let cut = r"printf '\033_Ga=T,f=100;iVBOR'; echo";
    let command = format!("{cut}; echo server is up; read; {cut}; read -p 'Delete all? '");
    let until = json!({ "session": session, "command": command, "until": "is up" });
    let started = oriel.call("run_command", until);
    assert_has(&started, json!({ "outcome": "matched", "output": "\nserver is up" }));
    let asked = oriel.call("send_input", json!({ "session": session, "submit": true }));
    assert!(string(&asked["output"]).ends_with("\u{fffd}\nDelete all?"), "{asked}");
}

#[test]
fn images_that_there_is_no_room_to_draw_are_listed_as_such() {
    let (oriel, session) = with_shell("bash");
    let large = r#"\033P9;1q"1;1;5792;5792#%s@\033\\"#;
    run(&oriel, &session, &format!("printf '\\033[?80h{large}' 1 2 3"));
    let images = oriel.call("read_screen", json!({ "session": session }))["images"].take();
    let listed = images.as_array().unwrap();
    assert!(listed.len() == 3 && listed.iter().all(|image| image["width"] == 5792), "{images}");
    assert_eq!(listed.iter().filter(|image| image["not_drawn"] == true).count(), 1, "{images}");
}

#[test]
fn a_program_that_has_cut_an_image_off_shows_its_next_answer() {
    let oriel = Instance::open();
    let script = r"printf 'ready\033Pq#0~~~'; while read -r word; do echo got $word; done";
    let session = oriel.spawn(&["sh", "-c", script]);
    oriel.wait_for_text(&session, "ready");
    oriel.wait_for_status(&session, "awaiting_input");
    submit(&oriel, &session, "it");
    oriel.wait_for_text(&session, "got it");
}

#[test]
fn an_agent_is_told_that_a_command_drew_an_image_and_that_part_of_it_has_scrolled_away() {
    let (oriel, session) = with_shell("bash");
    let mut mcp = oriel.mcp();
    let mut call = |tool, mut arguments: Value| {
        arguments["session"] = session.as_str().into();
        mcp.call(tool, arguments).text
    };
    let draw = r"printf '\033_Ga=T,q=2,f=24,s=1,v=1,c=4,r=20;QUJD\033\\\n'";
    assert!(call("run_command", json!({ "command": draw })).contains("it drew an image"));
    assert!(call("read_screen", json!({})).contains("[image of 1x1"));
    assert!(!call("run_command", json!({ "command": "seq 25" })).contains("image"));
    assert!(call("read_screen", json!({})).contains("[part of an image of 1x1"));
    let typed = json!({ "text": draw, "submit": true });
    assert!(call("send_input", typed).contains("it drew an image"));
    // This image ends in the row in which the program goes on.
    let and_read = json!({ "command": format!("{}; read", draw.replace(r"\n", "")) });
    assert!(call("run_command", and_read).contains("it drew an image"));
    assert!(!call("send_input", json!({ "text": "a" })).contains("image"));
}
