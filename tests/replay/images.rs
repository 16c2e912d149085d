//! The images of programs, in pictures of a recording.

use std::fs;

use oriel_render::Image;
use oriel_test_support::Instance;

use crate::{cast, replay};

/// One pixel in this colour, which is in Base64, stretched over two rows of four cells.
fn image(color: &str) -> String {
    format!("\x1b_Ga=T,q=2,C=1,f=24,s=1,v=1,c=4,r=2;{color}\x1b\\")
}

#[test]
fn every_kind_of_picture_shows_an_image_except_under_a_mask() {
    let oriel = Instance::new();
    let draw = |color, masks: &[&str]| {
        let file = cast(&[(1.0, "o", &format!("key\r{}\x1b[4H", image(color)))]);
        let outputs = ["--png", "a.png", "--svg", "a.svg", "--gif", "a.gif"];
        replay(&oriel, file, &[&outputs, masks].concat()).success();
        ["a.png", "a.svg", "a.gif"].map(|name| fs::read(oriel.home().join(name)).unwrap())
    };
    let red_cells = |masks| {
        let [png, ..] = draw("/wAA", masks);
        let picture = Image::decode(&png).unwrap();
        picture.pixels().iter().filter(|&&pixel| pixel == 0xffff_0000).count() / (9 * 20)
    };
    assert_eq!(red_cells(&[]), 8);
    assert_eq!(red_cells(&["--mask", "key", "--mask-area", "1,3,1x9"]), 4);

    for (red, blue) in draw("/wAA", &[]).iter().zip(draw("AAD/", &[])) {
        assert!(*red != blue);
    }
    let all = ["--mask-area", "0,0,2x4"];
    assert!(draw("/wAA", &all) == draw("AAD/", &all));
}

#[test]
fn the_scrollback_keeps_the_recorded_cell_size_through_much_output_and_wipes() {
    let oriel = Instance::new();
    // Thirty pixels take one row of this size, and two of the usual one.
    let sixel = "\x1bPq\"1;1;6;30#0~-~-~-~-~\x1b\\";
    for before in ["\x1b[H\x1b[J".to_owned(), "\r".repeat(300_000)] {
        let file = cast(&[(1.0, "o", &format!("{before}a{sixel}\r\nb"))]);
        let file = file.replacen('\n', "\n# oriel-cell 15x30\n", 1);
        assert_eq!(replay(&oriel, file, &["--scrollback"]).success(), "a\nb\n");
    }
}
