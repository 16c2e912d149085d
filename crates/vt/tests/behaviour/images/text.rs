//! What the text around an image does to it.

use oriel_screen::{Position, Size};
use oriel_vt::{Options, Printout};

use super::inline::sixel;
use super::*;
use crate::fed;

/// The images in a view of the history from its start.
fn places_in_history(terminal: &mut Terminal) -> String {
    let transcript = terminal.transcript();
    let rows = transcript.view(Position::default(), terminal.size());
    places_of(&transcript.images(&rows, terminal.size()))
}

#[test]
fn an_image_scrolls_into_the_history_and_stays_until_that_is_cleared() {
    for image in [red("a=T", 16, 30), sixel(16, 30)] {
        let mut terminal = fed(9, 3, &format!("$ show\r\n {image}\r\n\n"));
        assert_eq!(places(&mut terminal), "0:1 2x1");
        assert_eq!(only_image(&mut terminal).target.to_string(), "16x30+0-16");
        terminal.feed(&format!("{}{}", "more text\r\n".repeat(9000), red("a=T", 1, 1)));
        assert_eq!(places_in_history(&mut terminal), "1:1 2x2");
        let mut restored = Terminal::restore(terminal.saved(), Options::default());
        assert_eq!(places_in_history(&mut restored), "1:1 2x2");
        terminal.feed("\x1b[3J");
        restored.clear_history();
        assert_eq!([terminal.image_bytes(), restored.image_bytes()], [4, 4]);
    }
}

#[test]
fn the_part_below_the_screen_scrolls_into_view() {
    let mut terminal = fed(9, 3, &format!("\n\n{}", red("a=T,C=1,c=1,r=5", 1, 1)));
    let mut seen = Vec::new();
    for _ in 0..8 {
        seen.push(places(&mut terminal));
        terminal.feed("\n");
    }
    let expected =
        ["2:0 1x1", "1:0 1x2", "0:0 1x3", "0:0 1x3", "0:0 1x3", "0:0 1x2", "0:0 1x1", ""];
    assert_eq!(seen, expected);
}

#[test]
fn a_resize_moves_an_image_with_its_lines_and_cuts_nothing_off_for_good() {
    let mut terminal = fed(12, 6, &format!("0123456789\r\n{}\r\n$", sixel(80, 30)));
    terminal.resize(Size { cols: 6, rows: 6 });
    assert_eq!(places(&mut terminal), "2:0 6x2");
    terminal.resize(Size { cols: 12, rows: 6 });
    assert_eq!(places(&mut terminal), "1:0 10x2");
    terminal.feed("\x1b[2;1Hx");
    assert_eq!(places(&mut terminal), "2:0 10x1|1:1 9x1");
}

#[test]
fn a_dump_at_another_width_keeps_the_order_of_a_rows_images() {
    let [right, left] = [4, 1].map(|col| format!("\x1b[{col}G{}", red("a=T", 1, 1)));
    let mut original = fed(4, 1, &format!("abcd{right}{left}\r\n"));
    original.resize(Size { cols: 2, rows: 1 });
    let mut copy = fed(2, 1, &original.dump());
    for terminal in [&mut original, &mut copy] {
        terminal.resize(Size { cols: 4, rows: 2 });
    }
    assert_eq!(places(&mut copy), "0:3 1x1|0:0 1x1");
    assert_eq!(original.snapshot(), copy.snapshot());
}

#[test]
fn only_clearing_the_screen_erases_a_placement() {
    let image = red("a=T,i=1,C=1", 16, 32);
    assert_eq!(places(&mut fed(9, 3, &format!("{image}text\r\x1b[2K\x1b[J\x1b[4X"))), "0:0 2x2");
    let mut terminal = fed(9, 3, &format!("{image}\x1b[2J"));
    assert_eq!(places(&mut terminal), "");
    assert_eq!(places_in_history(&mut terminal), "0:0 2x2");
    assert_eq!(ask(&mut terminal, &command("a=p,i=1", b"")), "i=1;OK");
    assert_eq!(ask(&mut terminal, &format!("\x1bc{}", command("a=p,i=1", b""))), "i=1;ENOENT");
    assert_eq!((places(&mut terminal), terminal.image_bytes()), (String::new(), 0));
}

#[test]
fn each_screen_has_its_own_images() {
    let mut terminal = fed(9, 3, &format!("{}\x1b[?1049h", red("a=T,i=1", 16, 16)));
    assert_eq!(places(&mut terminal), "");
    terminal.feed(&red("a=T,i=1", 1, 1));
    assert_eq!(places(&mut terminal), "0:2 1x1");
    terminal.feed("\x1b[?1049l");
    assert_eq!(places(&mut terminal), "0:0 2x1");
    terminal.feed("\x1b[?1049h");
    assert_eq!(places(&mut terminal), "");
}

#[test]
fn a_dump_of_what_is_shown_has_no_other_image() {
    let secret = |id| command(&format!("a=T,i={id},s=1,v=1,U={}", id % 2), &[id, 2, 3, 4]);
    let terminal = fed(9, 2, &format!("{}{}\n\n{}", secret(1), secret(2), red("a=T", 2, 1)));
    assert_eq!(fed(9, 2, &terminal.dump()).image_bytes(), 16);
    assert_eq!(fed(9, 2, &terminal.dump_shown()).image_bytes(), 8);
}

#[test]
fn no_part_of_an_image_is_in_a_printout_even_if_it_is_cut_off() {
    let printed = |mut printout: Printout, output: &str| {
        let mut lines = Vec::new();
        printout.feed(output, &mut |_, line| lines.push(line.to_owned()));
        printout.finish(&mut |_, line| lines.push(line.to_owned()));
        lines.join("|")
    };
    let new = || Printout::new(Size { cols: 80, rows: 24 }, 0);
    for image in
        [red("a=T", 9, 9), sixel(9, 60), "\x1b]1337;File=inline=1:AAAAAAAAAAAAAA\x07".into()]
    {
        let (start, end) = image.split_at(image.len() - 9);
        assert_eq!(printed(new(), &format!("a{image}b")), "ab");
        assert_eq!(printed(new(), &format!("a{start}\x1b[mb{start}")), "ab");
        assert_eq!(printed(Printout::going_on_from(&fed(9, 3, start), 0), &format!("{end}b")), "b");
    }
}

#[test]
fn the_text_behind_an_image_that_was_cut_off_shows_after_a_sign() {
    let wrapped = format!("\x1b]1337;File=inline=1:{0}\r\n{0}\r\n{0}", "A".repeat(76));
    let behind = [
        ("\r\nfailed\r\n  2 errors: disk full", "|failed|  2 errors: disk full"),
        ("Killed\r\n\x1b[m$", "$"),
        ("Delete all? ", " all?"),
        ("\r\n失败", "|失败"),
        ("\r\ndone\r\nAAAA\x1b[m$", "|done|$"),
    ];
    for start in ["\x1bPq#0~~", "\x1b_Ga=T,f=100;QUJD", &wrapped] {
        for (text, expected) in behind {
            let output = format!("{start}{text}");
            let screen = fed(40, 3, &output).snapshot().text();
            assert_eq!(screen.trim_end().replace('\n', "|"), format!("\u{fffd}{expected}"));
            let mut lines = Vec::new();
            let mut printout = Printout::new(Size { cols: 40, rows: 3 }, 0);
            printout.feed(&output, &mut |_, line| lines.push(line.to_owned()));
            printout.peek(&mut |_, line| lines.push(line.to_owned()));
            assert_eq!((&*lines.join("|"), printout.has_cut_image()), (expected, true));
        }
    }
}

#[test]
fn blanks_in_a_handwritten_sixel_or_in_a_name_cut_no_image_off() {
    let named = "\x1b]1337;File=name=my café.png;inline=1:AAAA\x07";
    for (image, count) in [("\x1bPq\r\n #0; 2; 100; 0; 0\r\n #0~~$ \r\n ~~\x1b\\", 1), (named, 0)] {
        let snapshot = fed(40, 3, image).snapshot();
        assert_eq!((snapshot.text().trim(), snapshot.images.len()), ("", count), "{image:?}");
    }
}
