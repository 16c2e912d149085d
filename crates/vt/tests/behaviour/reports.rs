//! Replies to queries, and events.

use oriel_screen::{ClipboardKind, Palette, Progress, Rgb, Size};
use oriel_vt::{Event, Options, Terminal, clipboard_reply};

use crate::{fed, replies};

#[test]
fn queries_get_their_answers() {
    for (query, answer) in [
        ("\x1b[c", "\x1b[?64;1;4;6;21;22;28;52c"),
        ("\x1b[>q", concat!("\x1bP>|Oriel ", env!("CARGO_PKG_VERSION"), "\x1b\\")),
        ("\x1b[2;4r\x1b[?6h\x1b[2;7H\x1b[6n", "\x1b[2;7R"),
        ("\x1b[14t\x1b[16t\x1b[18t", "\x1b[4;80;80t\x1b[6;16;8t\x1b[8;5;10t"),
        ("\x1b[?2027$p\x1b[?1016$p\x1b[?9999$p", "\x1b[?2027;1$y\x1b[?1016;2$y\x1b[?9999;0$y"),
        ("\x1b[?7s\x1b[?7l\x1b[?7r\x1b[?7$p\x1b[4h\x1b[!p\x1b[4$p", "\x1b[?7;1$y\x1b[4;2$y"),
        ("\x1b[>1u\x1b[>5u\x1b[=2;2u\x1b[?u\x1b[<u\x1b[?u", "\x1b[?7u\x1b[?1u"),
        ("\x1b[>1u\x1b[?1049h\x1b[?u", "\x1b[?0u"),
        ("\x1b[4:3;31m\x1bP$qm\x1b\\", "\x1bP1$r0;4:3;31m\x1b\\"),
        ("\x1b[3 q\x1bP$q q\x1b\\", "\x1bP1$r3 q\x1b\\"),
        ("\x1bP+q436f;5463\x1b\\", "\x1bP1+r436f=323536\x1b\\\x1bP1+r5463\x1b\\"),
        ("\x1b]11;?\x07", "\x1b]11;rgb:1515/1717/1c1c\x07"),
        ("\x1b]4;7;#010203;7;?\x1b\\", "\x1b]4;7;rgb:0101/0202/0303\x1b\\"),
        ("\x1b]7501;?\x1b\\\x1b[5n", "\x1b]7501;?\x1b\\\x1b[0n"),
        ("\x1b]99;i=a-Word_1:p=?;\x07", "\x1b]99;i=a-Word_1:p=?;o=always:p=title,body\x07"),
        ("\x1b[?996n", "\x1b[?997;1n"),
    ] {
        assert_eq!(replies(&mut fed(10, 5, query)), answer, "{query:?}");
    }
}

#[test]
fn a_theme_is_reported_with_its_cursor_and_all_its_colours() {
    let extended = [(16, Rgb(4, 5, 6))].into();
    let palette = Palette { cursor: Some(Rgb(1, 2, 3)), extended, ..Palette::default() };
    let mut terminal = fed(10, 5, "");
    terminal.set_options(oriel_vt::Options { palette, ..Default::default() });
    terminal.feed("\x1b]12;?\x07\x1b]4;16;?\x07");
    let expected = "\x1b]12;rgb:0101/0202/0303\x07\x1b]4;16;rgb:0404/0505/0606\x07";
    assert_eq!(replies(&mut terminal), expected);
}

#[test]
fn no_reply_repeats_a_programs_text() {
    let queries = "\x1b]0;dead\x07\x1b[20t\x1b[21t\x1bP$qdead\x1b\\\x1bP+qdead\x1b\\\x1b]4;dead;?\x07\
        \x1b]99;i=dead$(x):p=?;\x07\x1b]52;dead;?\x07\x1b]7501;?dead\x07\x05";
    assert_eq!(
        replies(&mut fed(10, 5, queries)),
        "\x1b]L\x1b\\\x1b]l\x1b\\\x1bP0$r\x1b\\\x1bP0+r\x1b\\"
    );
}

#[test]
fn reading_the_screen_or_clipboard_and_resizing_need_their_options() {
    let output = "A\x1b[7;1;1;1;1;1*y\x1b]52;c;?\x07\x1b[8;3;20t";
    let mut terminal = fed(10, 5, output);
    assert_eq!((replies(&mut terminal), terminal.take_events()), (String::new(), vec![]));
    assert_eq!(terminal.size(), Size { cols: 10, rows: 5 });

    terminal.set_options(Options {
        test_reports: true,
        clipboard_read: true,
        ..Options::default()
    });
    terminal.feed(output);
    let size = Size { cols: 20, rows: 3 };
    assert_eq!((replies(&mut terminal), terminal.size()), ("\x1bP7!~0041\x1b\\".into(), size));
    let events = [Event::ClipboardLoad(ClipboardKind::Clipboard), Event::ResizeRequest(size)];
    assert_eq!(terminal.take_events(), events);
    assert_eq!(clipboard_reply(ClipboardKind::Primary, "hi"), b"\x1b]52;p;aGk=\x1b\\");
}

#[test]
fn changes_of_size_and_theme_are_reported_to_those_who_ask() {
    let change = |terminal: &mut Terminal| {
        let palette = Palette { background: Rgb(255, 255, 255), ..Palette::default() };
        terminal.resize(Size { cols: 20, rows: 2 });
        terminal.set_options(Options { palette, cell_pixels: (10, 20), ..Options::default() });
        replies(terminal)
    };
    assert_eq!(change(&mut fed(10, 5, "")), "");
    assert_eq!(
        change(&mut fed(10, 5, "\x1b[?2031;2048h")),
        "\x1b[48;5;10;80;80t\x1b[48;2;20;32;160t\x1b[?997;2n\x1b[48;2;20;40;200t"
    );
}

#[test]
fn commands_become_events() {
    let note =
        |title: &str, body: &str| Event::Notification { title: title.into(), body: body.into() };
    for (output, event) in [
        ("\x07\x07", Event::Bell(2)),
        ("\x1b]2;a;\u{9b}\u{202e}b\x07", Event::Title("a;b".into())),
        ("\x1b]7;file://h/a%20b\x1b\\", Event::Directory("file://h/a%20b".into())),
        ("\x1b]9;9;\"C:\\a;b\"\x07", Event::DriveDirectory(r"C:\a;b".into())),
        ("\x1b]9;done; really\x07", note("", "done; really")),
        ("\x1b]777;notify;Build;ok\x07", note("Build", "ok")),
        (
            "\x1b]99;i=1:d=0;Bu\x07\x1b]99;i=1:d=0;ild\x07\x1b]99;i=1:p=body:e=1;bxtr\x07",
            note("Build", "ok"),
        ),
        ("\x1b]9;9;/tmp\x07\x1b]9;4;1;250\x07", Event::Progress(Some(Progress::Normal(100)))),
        ("\x1b]7501;state=idle:app=x\x07", Event::Report("state=idle:app=x".into())),
        (
            "\x1b]52;;!\x07\x1b]52;;aGk\x07",
            Event::ClipboardStore { kind: ClipboardKind::Clipboard, text: "hi".into() },
        ),
        ("\x1b]2;cancelled\x18\x1b]2;cut off\x1b[m\x07", Event::Bell(1)),
    ] {
        assert_eq!(fed(10, 5, output).take_events(), [event], "{output:?}");
    }
}

#[test]
fn titles_are_stacked() {
    assert_eq!(fed(10, 5, "\x1b]2;a\x07\x1b[22;0t\x1b]2;b\x07\x1b[23;0t").snapshot().title, "a");
}
