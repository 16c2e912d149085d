use png::ColorType;

use super::inline::sixel;
use super::*;
use crate::{fed, screen};

#[test]
fn an_image_that_claims_too_many_pixels_is_refused_and_the_text_goes_on() {
    let mut huge = Vec::new();
    let mut writer = png::Encoder::new(&mut huge, 16_000, 16_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    drop(writer);
    let repainted = format!("\x1bPq{}\x1b\\", "!16000~$".repeat(2000));
    for output in [
        command("a=T,f=100", &huge),
        command("a=T,s=4294967295,v=4294967295", &RED),
        format!("\x1b]1337;File=inline=1:{}\x07", base64(&huge)),
        format!("\x1b]1337;File=inline=1:{}\x07", base64(b"GIF89a\xff\xff\xff\xff\0\0\0,")),
        "\x1bPq\"1;1;16000;16000~\x1b\\".into(),
        "\x1bPq!99999999999~\x1b\\".into(),
        repainted,
    ] {
        let mut terminal = fed(9, 1, &format!("a{output}b"));
        assert_eq!((screen(&mut terminal), terminal.image_bytes()), ("ab".into(), 0));
    }
}

#[test]
fn pixels_are_made_only_for_whoever_draws_and_are_bounded_in_a_view() {
    // Decoding these would take 128 GiB.
    let output = (0..1000).map(|n| format!("\x1bP9;1q\"1;1;5792;5792#{n}@\x1b\\\x1b[{}H", n % 2));
    let mut terminal = fed(9, 3, &format!("\x1b[?80h{}", output.collect::<String>()));
    let images = terminal.snapshot().images;
    let (drawn, stand_ins) =
        images.iter().partition::<Vec<_>, _>(|it| it.image.stands_for.is_none());
    let whole_screen = oriel_screen::CellRect { row: 0, col: 0, rows: 3, cols: 9 };
    assert_eq!(Vec::from_iter(drawn.iter().map(|it| it.cells)), [whole_screen; 2]);
    assert!(!stand_ins.is_empty());
    assert!(stand_ins.iter().all(|it| it.image.size().area() == 1));
    assert!(terminal.image_bytes() < 200);
}

#[test]
fn a_program_cannot_have_much_decoded_for_few_bytes() {
    let mut terminal = fed(9, 3, "");
    // Each of these claims its pixels, and then fails to decode.
    let empty = command("a=q,i=2,s=4096,v=4096,o=z", &fdeflate::compress_to_vec(&[]));
    let expected = [["i=2;EBADF"; 8].join("|"), "i=2;ENOSPC".into()].join("|");
    assert_eq!(ask(&mut terminal, &empty.repeat(9)), expected);
    let honest = command("i=1,f=100", &png(64, 64, ColorType::Grayscale, &[0; 64 * 64]));
    assert_eq!(ask(&mut terminal, &honest), "i=1;OK");
}

#[test]
fn a_video_in_one_place_keeps_only_its_newest_frames() {
    let kitty = |alpha: u8| move |n: u8| command("a=T,s=1,v=1", &[n, 0, 0, alpha]);
    let frames: [(&dyn Fn(u8) -> String, usize); 3] =
        [(&kitty(255), 1), (&kitty(9), 4), (&|n| sixel(8, 6).replace("100", &n.to_string()), 1)];
    for (frame, kept) in frames {
        let mut terminal = fed(9, 3, &(0..50).map(|n| frame(n) + "\r").collect::<String>());
        assert_eq!((terminal.snapshot().images.len(), terminal.image_data().len()), (kept, kept));
    }
}

#[test]
fn over_a_bound_the_unplaced_images_go_first_and_then_the_oldest() {
    let image = |id: u8, action| command(&format!("a={action},i={id},s=1,v=1"), &[id; 4]);
    let mut terminal =
        fed(9, 3, &[image(1, 'T'), image(2, 't'), image(3, 'T'), image(4, 't')].concat());
    for (max_bytes, left) in [(12, "0:0 1x1|0:1 1x1"), (8, "0:1 1x1"), (0, "")] {
        terminal.feed(&Terminal::trim_images(max_bytes));
        assert_eq!((&*places(&mut terminal), terminal.image_bytes()), (left, max_bytes.max(4)));
    }
    terminal.feed(&command("a=p,i=4", b"").repeat(5000));
    assert!(terminal.dump().matches(";placement;").count() <= 2048);
    assert!(terminal.snapshot().images.len() <= 16 * 9 * 3);
}

#[test]
fn where_cells_have_no_pixels_nothing_shows_or_moves() {
    let mut terminal = fed(9, 3, "");
    terminal.set_cell_pixels((0, 0));
    terminal.feed(&format!("a{}{}b", red("a=T", 20, 20), sixel(20, 30)));
    assert_eq!(terminal.snapshot(), fed(9, 3, "ab").snapshot());
}
