//! Images through `oriel attach`.

use oriel_render::{CaptureOptions, Image, capture};
use oriel_screen::{Palette, Snapshot};
use oriel_test_support::Instance;

use crate::outer::Outer;

const RED: u32 = 0xffff_0000;
const BLUE: u32 = 0xff00_00ff;
const KITTYS_ANSWER: &str = "\x1b_Gi=1;OK\x1b\\";

/// Shows one red pixel over three rows of twelve cells. After each line of input, it starts to alternate
/// that with blue, and then clears the screen. It prints any other input that it gets.
const SCRIPT: &str = r"printf '\n\033_Ga=T,i=7,q=2,f=24,s=1,v=1,c=12,r=3;/wAA\033\\\n'; read typed
    printf '\033_Ga=f,i=7,q=2,f=24,s=1,v=1,z=90;AAD/\033\\\033_Ga=a,i=7,q=2,r=1,z=90,s=3\033\\'
    read more; printf '\033[2J[%s]' $typed$more; read end";

fn count(screen: &Snapshot, color: u32) -> usize {
    let png = capture(screen, &Palette::default(), &CaptureOptions::default()).unwrap().png;
    Image::decode(&png).unwrap().pixels().iter().filter(|&&pixel| pixel == color).count()
}

#[test]
fn an_image_shows_moves_and_goes_by_kittys_protocol_and_as_sixel() {
    for withheld in [&[][..], &[KITTYS_ANSWER]] {
        let oriel = Instance::new();
        let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", SCRIPT]);
        outer.withheld = withheld;
        let fills = |color| {
            move |screen: &Snapshot| !screen.images.is_empty() && count(screen, color) == 108 * 60
        };
        outer.until("the image", fills(RED));
        outer.enter("");
        outer.until("its second frame", fills(BLUE));
        outer.until("its first frame again", fills(RED));
        outer.enter("");
        outer.until("no image", |screen| screen.images.is_empty() && screen.text().contains("[]"));
        outer.press("ctrl+\\ d");
        outer.ends_cleanly(0);
    }
}

#[test]
fn a_terminal_that_shows_no_images_gets_a_box() {
    let oriel = Instance::new();
    let mut outer = Outer::run(&oriel, &["attach", "--", "sh", "-c", SCRIPT]);
    outer.withheld = &[KITTYS_ANSWER, ";4;6"];
    outer.sees("┌image 1x1─┐\n│          │\n└──────────┘\n");
    outer.enter("\r");
    assert!(outer.sees("[]").images.is_empty());
}
