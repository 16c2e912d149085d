//! The images of programs, in the window.

use oriel_render::Image;
use oriel_test_support::{json, wait_until};

use crate::desktop::{DARK, Desktop, cell};

const RED: u32 = 0xff0000;
const GREEN: u32 = 0x00ff00;
const BLUE: u32 = 0x0000ff;

/// One red pixel, stretched over two rows of four cells.
const RED_IMAGE: &str = r"\033_Ga=T,i=1,q=2,f=24,s=1,v=1,c=4,r=2;/wAA\033\\";

#[test]
fn both_painters_show_an_image_that_scrolls_and_goes_and_so_do_captures() {
    for painter in ["cpu", "gpu"] {
        let Some(desktop) = Desktop::new(&format!("[window]\npainter = '{painter}'")) else {
            return;
        };
        let green_sixel = r"\033Pq#1;2;0;100;0!18~-!18~-!18~\033\\";
        let (_window, session) = desktop.script(&format!(
            r"printf '\n{RED_IMAGE}\033[6H{green_sixel}\033[9Hready'; read -s
              printf '\033[S'; read -s; printf '\033[2J'; read"
        ));
        desktop.wait_for_pixel(cell(2, 3), RED);
        desktop.wait_for_pixel(cell(5, 1), GREEN);
        assert_eq!(desktop.picture().pixel(cell(2, 4)), DARK);
        for mode in ["live", "render"] {
            let saved =
                desktop.oriel.call("capture_screen", json!({"session": session, "mode": mode}));
            let picture = Image::load(saved["path"].as_str().unwrap().as_ref()).unwrap();
            let red = picture.pixels().iter().filter(|&&pixel| pixel & 0xff_ffff == RED);
            assert_eq!(red.count(), 36 * 40, "{mode}");
        }
        desktop.keys("Return");
        desktop.wait_for_pixel(cell(0, 3), RED);
        desktop.wait_for_pixel(cell(2, 3), DARK);
        desktop.keys("Return");
        desktop.wait_for_color(RED, false);
    }
}

#[test]
fn an_animation_runs_by_itself_and_a_stopped_one_lets_the_window_sleep() {
    let Some(desktop) = Desktop::new("") else { return };
    let blue_frame = r"\033_Ga=f,i=1,q=2,f=24,s=1,v=1,z=70;AAD/\033\\";
    let (window, _) = desktop.script(&format!(
        r"printf '\033[?25l{RED_IMAGE}{blue_frame}\033_Ga=a,i=1,q=2,r=1,z=70,s=3\033\\ready'; read -s
          printf '\033_Ga=a,i=1,q=2,s=1\033\\'; read"
    ));
    for color in [RED, BLUE, RED, BLUE] {
        desktop.wait_for_pixel(cell(0, 0), color);
    }
    desktop.keys("Return");
    wait_until("the window to sleep", || desktop.sleeps_undisturbed(&window));
}
