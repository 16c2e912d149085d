//! A dump, followed by the rest of the stream, equals the whole stream.

use oriel_vt::Terminal;

use crate::{assert_same_screen, for_seeds, generate, terminal};

#[test]
fn a_dump_taken_anywhere_goes_on_like_the_original() {
    for_seeds(1500, |rng| {
        let size = generate::size(rng);
        let mut original = terminal(size);
        let stream = generate::stream(rng, 100);
        let (before, after) =
            stream.split_at(stream.floor_char_boundary(rng.usize(..=stream.len())));
        let resized = rng.bool().then(|| (generate::stream(rng, 40), generate::size(rng)));
        if let Some((earlier, size)) = &resized {
            original.feed(earlier);
            original.resize(*size);
        }
        original.feed(before);
        let dump = original.dump();
        let mut copy = terminal(original.size());
        copy.feed(&dump);
        assert_eq!(original.open_update().is_some(), copy.open_update().is_some());

        let mut steps = vec![(String::new(), None), (after.into(), None)];
        for _ in 0..3 {
            let mut size = generate::size(rng);
            size.rows *= rng.u16(1..4);
            steps.extend([(String::new(), Some(size)), (generate::stream(rng, 20), None)]);
        }
        for (index, (output, resize)) in steps.iter().enumerate() {
            let [left, right] = [&mut original, &mut copy].map(|terminal| {
                terminal.take_replies();
                terminal.feed(output);
                if let Some(size) = resize {
                    terminal.resize(*size);
                }
                terminal.publish();
                (terminal.take_replies(), terminal.cursor_position())
            });
            let context = (size, &resized, before, &dump, &steps[..=index]);
            assert_same_screen(&mut original, &mut copy, &context);
            assert_eq!(left, right, "after {context:?}");
        }
    });
}

#[test]
fn a_dump_of_what_is_shown_gives_the_same_screen() {
    for_seeds(300, |rng| {
        let size = generate::size(rng);
        let stream = generate::stream(rng, 100);
        let mut original = terminal(size);
        let mut copy = terminal(size);
        original.feed(&stream);
        original.publish();
        // A reset must do as well as a fresh terminal.
        copy.feed(&generate::stream(rng, 40));
        copy.feed(&format!("\x18\x1bc{}", original.dump_shown()));
        let original = original.snapshot();
        let mut copy = copy.snapshot();
        copy.top = original.top;
        assert_eq!(original, copy, "after {stream:?}");
    });
}

#[test]
fn a_saved_terminal_goes_on_with_the_same_history() {
    let lines = |terminal: &mut Terminal| {
        terminal.publish();
        terminal.transcript().with_cleared_from(0).lines(0..u64::MAX).collect::<Vec<_>>()
    };
    for_seeds(100, |rng| {
        let mut original = terminal(generate::size(rng));
        for _ in 0..3 {
            original.feed(&"\x1b[1mone\x1b[m of many lines\r\n".repeat(rng.usize(..1500)));
            original.feed(&generate::stream(rng, 40));
        }
        let mut copy = Terminal::restore(original.saved(), original.options().clone());
        let size = generate::size(rng);
        let more = generate::stream(rng, 40);
        for terminal in [&mut original, &mut copy] {
            terminal.resize(size);
            terminal.feed(&more);
        }
        assert!(lines(&mut original) == lines(&mut copy));
        assert_eq!(original.transcript().range(), copy.transcript().range());
        assert_same_screen(&mut original, &mut copy, &more);
    });
}
