//! What must hold for any stream, however it is cut.

use oriel_vt::{Options, Terminal};

use crate::{all_lines, assert_same_screen, for_seeds, generate, terminal};

#[test]
fn chunking_changes_nothing() {
    for_seeds(600, |rng| {
        let size = generate::size(rng);
        let stream = generate::stream(rng, 120);
        let mut whole = terminal(size);
        let mut cut = terminal(size);
        whole.feed(&stream);
        for chunk in generate::chunks(rng, &stream) {
            cut.feed(chunk);
            // Reading fills caches, which must not go stale.
            cut.snapshot();
        }
        assert_same_screen(&mut whole, &mut cut, &(size, &stream));
        assert_eq!(all_lines(&mut whole), all_lines(&mut cut));
        assert_eq!(whole.open_update(), cut.open_update());
        assert_eq!(whole.take_replies(), cut.take_replies());
        assert_eq!(whole.take_events(), cut.take_events());
    });
}

#[test]
fn the_screen_does_not_depend_on_the_history_limit() {
    for_seeds(100, |rng| {
        let size = generate::size(rng);
        let mut with = terminal(size);
        let mut without = Terminal::new(size, Options { history_lines: 0, ..Options::default() });
        for _ in 0..4 {
            let stream = generate::stream(rng, 100);
            let size = generate::size(rng);
            for terminal in [&mut with, &mut without] {
                terminal.feed(&stream);
                terminal.resize(size);
            }
            assert_same_screen(&mut with, &mut without, &stream);
        }
    });
}

#[test]
fn random_bytes_and_resizes_leave_a_sound_screen() {
    for_seeds(200, |rng| {
        let options = Options { test_reports: true, history_lines: 50, ..Options::default() };
        let mut terminal = Terminal::new(generate::size(rng), options);
        for _ in 0..12 {
            let mut bytes = generate::stream(rng, 60).into_bytes();
            for byte in &mut bytes {
                *byte = if rng.u8(..16) == 0 { rng.u8(..) } else { *byte };
            }
            terminal.feed(&String::from_utf8_lossy(&bytes));
            if rng.bool() {
                terminal.resize(generate::size(rng));
            }
            let screen = terminal.snapshot();
            assert_eq!(screen.rows.len(), usize::from(screen.size.rows));
            assert!(screen.cursor.row < screen.size.rows && screen.cursor.col < screen.size.cols);
            for row in &screen.rows {
                assert!(row.width() <= screen.size.cols.into(), "{row:?}");
                assert!(!row.text().contains(char::is_control), "{row:?}");
            }
            let range = terminal.transcript().range();
            assert!(all_lines(&mut terminal).iter().map(|(number, _)| *number).eq(range));
        }
    });
}

#[test]
fn an_open_update_shows_the_state_in_which_it_began() {
    for_seeds(1000, |rng| {
        let size = generate::size(rng);
        let [mut held, mut plain] = [(); 2].map(|()| terminal(size));
        for _ in 0..3 {
            let before = generate::stream(rng, 40) + "\x18\x1b[?2026l";
            let inside = generate::text(rng) + "\r\n\x1b[2J";
            plain.feed(&before);
            held.feed(&format!("{before}\x1b[?2026h{inside}"));
            assert_eq!(held.snapshot(), plain.snapshot(), "{before:?}");
            assert_eq!(all_lines(&mut held), all_lines(&mut plain), "{before:?}");
            plain.feed(&inside);
        }
    });
}
