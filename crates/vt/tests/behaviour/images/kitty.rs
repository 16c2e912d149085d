use png::ColorType;

use super::*;
use crate::{fed, screen};

#[test]
fn every_format_gives_the_same_pixels() {
    let rgb = [255, 0, 0, 0, 0, 255];
    let rgba = [RED, BLUE].concat();
    let file = png(2, 1, ColorType::Rgb, &rgb);
    let zlib = fdeflate::compress_to_vec;
    for (keys, data) in [
        ("f=24,s=2,v=1", rgb.to_vec()),
        ("s=2,v=1", rgba.clone()),
        ("f=24,s=2,v=1,o=z", zlib(&rgb)),
        ("f=32,s=2,v=1,o=z", zlib(&rgba)),
        ("f=100", file.clone()),
        ("f=100", png(2, 1, ColorType::Rgba, &rgba)),
        ("f=100,o=z", zlib(&file)),
    ] {
        let mut terminal = fed(9, 3, &command(&format!("a=T,{keys}"), &data));
        assert_eq!(pixels(&mut terminal), [RED, BLUE], "{keys}");
    }
    let grey = command("a=T,f=100", &png(1, 1, ColorType::GrayscaleAlpha, &[7, 9]));
    assert_eq!(pixels(&mut fed(9, 3, &grey)), [[7, 7, 7, 9]]);
}

#[test]
fn chunks_may_be_padded_each_or_cut_anywhere_and_show_where_the_last_comes() {
    let padded = [command("a=T,i=1,s=2,v=1,m=1", &RED), "\r\n".into(), command("m=0", &BLUE)];
    let whole = base64(&[RED, BLUE].concat());
    let (first, last) = whole.trim_end_matches('=').split_at(5);
    let cut = format!("\x1b_Ga=T,i=1,s=2,v=1,m=1;{first}\x1b\\\r\n\x1b_Ga=T,i=1;{last}\x1b\\");
    for output in [padded.concat(), cut] {
        let mut terminal = fed(9, 3, "");
        assert_eq!(ask(&mut terminal, &output), "i=1;OK");
        assert_eq!(pixels(&mut terminal), [RED, BLUE]);
        assert_eq!(places(&mut terminal), "1:0 1x1");
    }
}

#[test]
fn an_interrupted_image_does_not_spoil_the_next() {
    let begun = command("a=T,s=1,v=1,m=1", &[1, 2, 3]);
    for output in [format!("{begun}\x1b]133;A\x07{}", red("a=T", 1, 1)), begun + &red("a=T", 2, 1)]
    {
        assert_eq!(pixels(&mut fed(9, 3, &output))[0], RED);
    }
}

#[test]
fn replies_say_what_became_of_a_command_unless_it_is_quiet_or_nameless() {
    let mut terminal = fed(9, 3, "");
    let mut damaged = png(1, 1, ColorType::Rgba, &RED);
    damaged[45] ^= 1;
    for (output, reply) in [
        (red("a=q,i=31", 1, 1), "i=31;OK"),
        (command("a=p,i=31", b""), "i=31;ENOENT"),
        (red("i=2", 1, 1) + &command("a=p,i=2,p=7", b""), "i=2;OK|i=2,p=7;OK"),
        (red("I=13", 1, 1) + &red("I=13", 1, 1), "i=1,I=13;OK|i=3,I=13;OK"),
        (command("a=p,I=13", b""), "i=3,I=13;OK"),
        (red("i=1,I=1", 1, 1), "i=1,I=1;EINVAL"),
        (red("a=T", 1, 1) + &red("i=5,q=1", 1, 1) + &command("a=p,i=9,q=2", b""), ""),
        (command("a=p,i=9,q=1", b""), "i=9;ENOENT"),
        (command("a=d,d=i,i=2", b""), ""),
        (command("i=4,s=2,v=2", &RED), "i=4;EBADF"),
        (command("i=4,s=2,v=2,o=z", &fdeflate::compress_to_vec(&RED)), "i=4;EBADF"),
        (command("i=4,f=100", &damaged), "i=4;EBADF"),
        (command("i=4,f=100,t=f", b"/etc/passwd"), "i=4;EBADF"),
        (command("i=4,f=7", &RED), "i=4;EINVAL"),
        (command("i=4,s=20000,v=1", &RED), "i=4;EFBIG"),
    ] {
        assert_eq!(ask(&mut terminal, &output), reply, "{output:?}");
    }
}

#[test]
fn a_placement_takes_its_cells_and_moves_the_cursor_past_them() {
    for (keys, place, source, target, after) in [
        ("", "1:2 3x2", "20x20+0+0", "20x20+0+0", (2, 5)),
        (",C=1", "1:2 3x2", "20x20+0+0", "20x20+0+0", (1, 2)),
        (",x=15,y=2,h=3,w=99", "1:2 1x1", "5x3+15+2", "5x3+0+0", (1, 3)),
        (",X=5,Y=13", "1:2 4x3", "20x20+0+0", "20x20+5+13", (3, 6)),
        (",c=4,r=1,X=1", "1:2 4x1", "20x20+0+0", "31x16+1+0", (1, 6)),
        (",c=6", "1:2 6x3", "20x20+0+0", "48x48+0+0", (3, 8)),
        (",r=1", "1:2 2x1", "20x20+0+0", "16x16+0+0", (1, 4)),
        (",c=30,r=5", "0:2 8x4", "20x20+0+0", "240x80+0-16", (3, 9)),
    ] {
        let mut terminal = fed(10, 4, &format!("\x1b[2;3H{}", red(&format!("a=T{keys}"), 20, 20)));
        let image = only_image(&mut terminal);
        assert_eq!(places(&mut terminal), place, "{keys}");
        assert_eq!([image.source, image.target].map(|it| it.to_string()), [source, target]);
        assert_eq!(cursor(&mut terminal), after, "{keys}");
    }
}

#[test]
fn images_are_stacked_by_height_and_id_and_replaced_by_their_ids() {
    let put = |keys: &str| red(&format!("a=T,{keys}"), 1, 1);
    let mut terminal = fed(9, 3, &["i=9,p=1", "i=8", "i=7,z=1", "i=6,z=-1"].map(put).concat());
    assert_eq!(places(&mut terminal), "0:3 1x1|0:1 1x1|0:0 1x1|0:2 1x1");
    terminal.feed(&format!("\r\n{}{}", command("a=p,i=9,p=1", b""), red("i=7", 1, 1)));
    assert_eq!(places(&mut terminal), "0:3 1x1|0:1 1x1|1:0 1x1");
}

#[test]
fn each_way_to_delete_takes_only_what_it_names() {
    let output = [
        red("a=T,i=1,p=1,c=2,r=2,C=1", 1, 1),
        format!("\x1b[3;4H{}", command("a=p,i=1,p=2,z=5", b"")),
        format!("\x1b[1;6H{}\x1b[2;2H", red("a=T,I=7", 1, 1)),
    ];
    let [a, b, c] = ["0:0 2x2", "0:5 1x1", "2:3 1x1"];
    for (keys, left) in [
        ("d=a", vec![]),
        ("d=i,i=1", vec![b]),
        ("d=i,i=1,p=2", vec![a, b]),
        ("d=n,I=7", vec![a, c]),
        ("d=c", vec![b, c]),
        ("d=p,x=6,y=1", vec![a, c]),
        ("d=q,x=4,y=3,z=4", vec![a, b, c]),
        ("d=q,x=4,y=3,z=5", vec![a, b]),
        ("d=r,x=2,y=9", vec![a, c]),
        ("d=x,x=2", vec![b, c]),
        ("d=y,y=1", vec![c]),
        ("d=z,z=0", vec![c]),
    ] {
        let mut terminal = fed(9, 3, &(output.concat() + &command(&format!("a=d,{keys}"), b"")));
        assert_eq!(places(&mut terminal), left.join("|"), "{keys}");
    }
    for (keys, reply) in [("d=a", "i=1;OK"), ("d=A", "i=1;ENOENT"), ("d=C", "i=1;OK")] {
        let mut terminal = fed(9, 3, &(output.concat() + &command(&format!("a=d,{keys}"), b"")));
        assert_eq!(ask(&mut terminal, &command("a=p,i=1", b"")), reply, "{keys}");
    }
}

#[test]
fn placeholders_show_their_part_of_an_image_wherever_the_text_is() {
    let id = 42 + (2 << 24);
    let mut terminal = fed(9, 4, &red(&format!("a=T,U=1,i={id},c=3,r=2"), 8, 8));
    assert_eq!((places(&mut terminal), cursor(&mut terminal)), (String::new(), (0, 0)));
    let rows = "x\u{10eeee}\u{305}\u{305}\u{30e}\u{10eeee}\u{10eeee}\r\n\
        x\u{10eeee}\u{30d}\u{305}\u{30e}\u{10eeee}\u{30d}\u{30d}\u{30e}\u{10eeee}\u{30d}\u{30e}";
    terminal.feed(&format!("\x1b[38;5;42m{rows}\x1b[39m\u{10eeee}{}", command("a=d,d=A", b"")));
    assert_eq!(places(&mut terminal), "0:1 3x2");
    assert_eq!(only_image(&mut terminal).target.to_string(), "24x24+0+4");
    terminal.feed("\x1b[1;1H\x1b[M\x1b[2P");
    assert_eq!(places(&mut terminal), "0:0 2x1");
    assert_eq!(only_image(&mut terminal).target.to_string(), "24x24-8-12");
    terminal.feed(&command(&format!("a=d,d=i,i={id}"), b""));
    assert_eq!(places(&mut terminal), "");
}

#[test]
fn a_narrower_screen_cuts_an_image_of_placeholders_off_and_a_wider_one_brings_it_back() {
    let mut terminal = fed(9, 4, &red("a=T,U=1,i=1,c=6,r=2", 48, 32));
    for mark in ['\u{305}', '\u{30d}'] {
        terminal.feed(&format!("x\x1b[31m\u{10eeee}{mark}{}\x1b[m\r\n", "\u{10eeee}".repeat(5)));
    }
    let whole = only_image(&mut terminal);
    assert_eq!(crate::screen(&mut terminal), "x|x||");
    let mut scrolled = fed(9, 4, &(terminal.dump() + "\n\n\n\n"));

    let narrow = Size { cols: 4, rows: 4 };
    terminal.resize(narrow);
    assert_eq!((&*places(&mut terminal), cursor(&mut terminal)), ("0:1 3x2", (2, 0)));
    assert_eq!(places(&mut fed(4, 4, &terminal.dump())), "0:1 3x2");
    terminal.resize(Size { cols: 9, rows: 4 });
    assert_eq!(only_image(&mut terminal), whole);

    let history = scrolled.transcript();
    let top = Position::start_of(0);
    assert_eq!(places_of(&history.images(&history.view(top, narrow), narrow)), "0:1 3x2");
    assert_eq!(history.scroll(top, 1, narrow.cols), Position::start_of(1));
}

#[test]
fn a_damaged_image_is_refused_if_the_program_listens_and_is_otherwise_drawn_as_a_cross() {
    let damaged = |keys| command(&format!("a=T,o=z,s=5,v=5,{keys}"), &[0x78, 0x9c]);
    let mut terminal = fed(9, 4, "");
    for keys in ["i=1", "i=1,q=1"] {
        assert_eq!(ask(&mut terminal, &damaged(keys)), "i=1;EBADF");
        assert_eq!(places(&mut terminal), "");
    }
    assert_eq!(ask(&mut terminal, &damaged("i=1,q=2")), "");
    assert!(only_image(&mut terminal).image.bitmap().is_damaged());
    let drawn = pixels(&mut terminal);
    assert!(drawn.iter().all(|pixel| pixel[3] == 255) && drawn[0] != drawn[1]);
}

#[test]
fn pixels_that_were_decoded_for_an_answer_go_to_whoever_draws_that_image() {
    let image = |keys, color: [u8; 4]| command(keys, &png(1, 1, png::ColorType::Rgba, &color));
    let mut terminal = fed(9, 4, &(image("a=T,f=100", RED) + &image("i=1,f=100", BLUE)));
    assert_eq!(pixels(&mut terminal), [RED]);
    assert!(!terminal.spare_pixels().is_empty());
    terminal.feed(&(command("a=d", b"") + &command("a=p,i=1", b"")));
    assert_eq!(pixels(&mut terminal), [BLUE]);
    assert!(terminal.spare_pixels().is_empty());
}

#[test]
fn a_relative_placement_follows_its_parent_and_ends_with_it() {
    let mut terminal = fed(9, 4, &format!("\n{}", red("a=T,i=1,p=1", 1, 1)));
    let child = red("a=T,i=2,p=1,P=1,Q=1,H=3,V=1", 1, 1) + &red("a=T,i=3,p=1,P=2,V=-2", 1, 1);
    assert_eq!(ask(&mut terminal, &child), "i=2,p=1;OK|i=3,p=1;OK");
    assert_eq!(places(&mut terminal), "1:0 1x1|2:3 1x1|0:3 1x1");
    assert_eq!(cursor(&mut terminal), (1, 1));
    terminal.feed(&command("a=p,i=1,p=1", b""));
    terminal.feed("\x1b[S");
    assert_eq!(places(&mut terminal), "0:1 1x1|1:4 1x1");
    for (keys, reply) in [
        ("i=1,p=1,P=3", "i=1,p=1;ECYCLE"),
        ("i=1,P=9", "i=1;ENOPARENT"),
        ("i=1,P=2,U=1", "i=1;EINVAL"),
    ] {
        assert_eq!(ask(&mut terminal, &command(&format!("a=p,{keys}"), b"")), reply);
    }
    let chain = (2..20).map(|id| command(&format!("a=p,i=3,p={id},P=3,Q={},q=1", id - 1), b""));
    assert!(ask(&mut terminal, &chain.collect::<String>()).starts_with("i=3,p=16;ETOODEEP"));
    terminal.feed(&command("a=d,d=i,i=1", b""));
    assert_eq!(ask(&mut terminal, &command("a=p,i=2", b"")), "i=2;ENOENT");
    assert_eq!((places(&mut terminal), screen(&mut terminal)), (String::new(), "|||".into()));
}
