//! The images that programs place on a screen.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use oriel_render::{
    Backdrop, CaptureOptions, CursorStyle, Damage, FontOptions, Highlight, Image, ImageClock, Pane,
    Point, Rect, Scene, crop_images, hide_images, paint, svg,
};
use oriel_screen::{
    CellRect, Color, IMAGE_PLACEHOLDER, Palette, PixelRect, PixelSize, Placement, Playback, Rgb,
    Size, Snapshot, Style,
};

use crate::support::*;

const RED: u32 = 0xffff_0000;
const GREEN: u32 = 0xff00_ff00;
const BLUE: u32 = 0xff00_00ff;

fn screen_with(images: Vec<Placement>) -> Snapshot {
    Snapshot { images, ..Snapshot::blank(Size { cols: 12, rows: 5 }) }
}

fn noise(random: &mut fastrand::Rng, width: u32, height: u32) -> Placement {
    still(bitmap(width, height, |_, _| random.u32(..) | 0xff00_0000))
}

/// Noise over the whole of [`screen_with`], at any scale and for cells of any size.
fn stretched_noise(random: &mut fastrand::Rng) -> Placement {
    let [width, height] = [(); 2].map(|()| random.u32(1..90));
    let [x, y] = [(); 2].map(|()| random.i32(-600..9));
    Placement {
        cells: CellRect { row: 0, col: 0, rows: 5, cols: 12 },
        target: PixelRect { x, y, width: random.u32(620..800), height: random.u32(620..800) },
        cell_size: PixelSize { width: random.u32(5..14), height: random.u32(9..30) },
        ..noise(random, width, height)
    }
}

fn scene() -> Scene {
    Scene::new(&FontOptions { bundled_only: true, ..FontOptions::default() })
}

fn show(scene: &mut Scene, pane: &Pane<'_>) -> Vec<u32> {
    scene.begin(108, 100, Backdrop::solid(pane.background()));
    scene.pane(pane);
    painted(scene)
}

#[test]
fn at_its_own_size_an_image_keeps_every_pixel_across_tiles() {
    let color = |x: u32, y: u32| 0xff00_0000 | x << 12 | y;
    let mut image = still(bitmap(700, 540, color));
    image.source = PixelRect { x: 7, y: 3, width: 600, height: 530 };
    image.target = PixelRect { x: 2, y: 1, ..image.source };
    let screen = Snapshot { images: vec![image], ..Snapshot::blank(Size { cols: 78, rows: 27 }) };
    for (y, row) in (0..).zip(cells(&screen, 1)) {
        for (x, shown) in (0..).zip(row) {
            let is_inside = (2..602).contains(&x) && (1..531).contains(&y);
            assert_eq!(
                shown,
                if is_inside { color(x + 5, y + 2) } else { background() },
                "{x},{y}"
            );
        }
    }
}

#[test]
fn shrinking_averages_and_a_clear_pixel_lends_no_colour() {
    let clear_green = GREEN & 0xff_ffff;
    let mut image = still(bitmap(18, 40, |x, _| if x % 2 == 0 { RED } else { clear_green }));
    image.target = PixelRect { x: 0, y: 0, width: 9, height: 20 };
    let black = Palette { background: Rgb::hex(0), ..Palette::default() };
    let shown = show(&mut scene(), &Pane::new(&screen_with(vec![image]), &black));
    assert_eq!([shown[0], shown[8], shown[9]], [0xff80_0000, 0xff80_0000, 0xff00_0000]);
}

#[test]
fn a_translucent_pixel_gives_its_share_of_the_light_over_any_background() {
    let screen = screen_with(vec![still(bitmap(1, 1, |_, _| 0x80ff_0000))]);
    let mut scene = scene();
    for (background, expected) in [(0, 0xffbc_0000), (0xff_ffff, 0xffff_bbbb)] {
        let palette = Palette { background: Rgb::hex(background), ..Palette::default() };
        assert_eq!(show(&mut scene, &Pane::new(&screen, &palette))[0], expected);
    }
}

#[test]
fn each_layer_lies_where_it_should_among_backgrounds_and_text() {
    let style = Style { bg: Color::Rgb(Rgb::hex(BLUE)), ..Style::default() };
    let seen = |z| {
        let mut screen = styled("█ ", style);
        screen.size.cols = 3;
        screen.images.push(Placement { z, ..still(bitmap(27, 20, |_, _| RED)) });
        let shown = cells(&screen, 1);
        [shown[9][4], shown[9][13], shown[9][22]]
    };
    assert_eq!(seen(i32::MIN), [foreground(), BLUE, RED]);
    assert_eq!(seen(-1), [foreground(), RED, RED]);
    assert_eq!(seen(0), [RED; 3]);
}

#[test]
fn a_later_image_covers_an_earlier_one_and_all_scale_with_the_cells() {
    let images =
        [(18, RED), (9, GREEN)].map(|(width, color)| still(bitmap(width, 20, |_, _| color)));
    let shown = cells(&screen_with(images.into()), 2);
    assert_eq!([17, 18, 35, 36].map(|x| shown[39][x]), [GREEN, RED, RED, background()]);
    assert_eq!(shown[40][0], background());
}

#[test]
fn hiding_and_cropping_leave_the_other_pixels_as_they_were() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let mut screen = screen_with(vec![stretched_noise(&mut random)]);
        let whole = cells(&screen, 1);
        let hole =
            Rect::new(random.i32(0..12), random.i32(0..5), random.u32(1..6), random.u32(1..4));
        let cropped = cells(&screen_with(crop_images(&screen.images, hole)), 1);
        hide_images(&mut screen.images, hole);
        for (y, row) in cells(&screen, 1).iter().enumerate() {
            for (x, &shown) in row.iter().enumerate() {
                if hole.contains(Point::new(x as i32 / 9, y as i32 / 20)) {
                    assert_eq!(shown, background());
                    assert_eq!(
                        cropped[y - 20 * hole.y as usize][x - 9 * hole.x as usize],
                        whole[y][x]
                    );
                } else {
                    assert_eq!(shown, whole[y][x]);
                }
            }
        }
    }
}

#[test]
fn painting_only_the_damage_gives_the_whole_frame_and_nothing_leaves_the_pane() {
    let mut random = fastrand::Rng::with_seed(2);
    let palette = Palette::default();
    let area = Rect::new(5, 7, 80, 70);
    let mut kept = scene();
    let mut damage = Damage::default();
    let mut pixels = vec![0; 108 * 100];
    let mut screen = screen_with(Vec::new());
    for step in 0..80 {
        match random.u8(..4) {
            0 => screen.images.truncate(random.usize(..2)),
            1 => hide_images(&mut screen.images, Rect::new(random.i32(0..9), 1, 2, 2)),
            2 => screen.rows[random.usize(..5)] = Arc::new(random_row(&mut random)),
            _ => {
                let z = random.choice([i32::MIN, -1, 0]).unwrap();
                screen.images.push(Placement { z, ..stretched_noise(&mut random) });
            }
        }
        let pane = Pane { area, ..Pane::new(&screen, &palette) };
        show(&mut kept, &pane);
        for part in damage.update(&kept) {
            paint(&kept, &mut pixels, kept.bounds(), part);
        }
        assert!(pixels == show(&mut scene(), &pane), "after step {step}");
        for (index, &shown) in (0..).zip(&pixels) {
            assert!(shown == background() || area.contains(Point::new(index % 108, index / 108)));
        }
        show(&mut kept, &pane);
        assert_eq!(damage.update(&kept), []);
    }
}

#[test]
fn scrolling_an_image_scales_nothing_again() {
    let palette = Palette::default();
    let mut scene = scene();
    let mut screen = screen_with(vec![noise(&mut fastrand::Rng::with_seed(3), 50, 50)]);
    let mut tile = |screen: &Snapshot| {
        show(&mut scene, &Pane::new(screen, &palette));
        scene.layers().iter().find_map(|layer| layer.tile.clone()).unwrap()
    };
    let before = tile(&screen);
    screen.images = crop_images(&screen.images, Rect::new(0, 1, 12, 4));
    assert!(Arc::ptr_eq(&before, &tile(&screen)));
}

#[test]
fn the_cursor_and_a_selection_show_over_an_image() {
    let palette = Palette::default();
    let mut screen = screen_with(vec![still(bitmap(27, 20, |_, _| RED))]);
    screen.cursor.visible = true;
    let selected =
        Highlight { cols: 1..2, background: Some(Rgb::hex(BLUE)), ..Highlight::default() };
    let pane = Pane {
        cursor: Some(CursorStyle::default()),
        highlights: &[selected],
        ..Pane::new(&screen, &palette)
    };
    let shown = show(&mut scene(), &pane);
    assert_eq!([0, 4, 13, 22].map(|x| shown[9 * 108 + x]), [foreground(), RED, 0xff7f_0080, RED]);
}

#[test]
fn a_placeholder_is_a_blank() {
    let screen = plain(&format!("{IMAGE_PLACEHOLDER}{IMAGE_PLACEHOLDER}\u{305}\u{30d}"));
    assert!(cells(&screen, 1).concat().iter().all(|&shown| shown == background()));
}

#[test]
fn nonsense_draws_nothing_and_a_heap_of_images_keeps_its_top() {
    let red = still(bitmap(9, 20, |_, _| RED));
    let wrong = vec![
        Placement { source: PixelRect { x: 5, ..red.source }, ..red.clone() },
        Placement { cell_size: PixelSize::default(), ..red.clone() },
        Placement { target: PixelRect { width: u32::MAX, ..red.target }, ..red.clone() },
    ];
    assert_eq!(cells(&screen_with(wrong), 1)[0][0], background());

    // Each of these has a size of its own, so none can share a tile with another.
    let size = Size { cols: 57, rows: 26 };
    let cells = CellRect { row: 0, col: 0, rows: size.rows, cols: size.cols };
    let large = bitmap(2000, 2000, |_, _| GREEN);
    let heap = (0..2000).map(|index| {
        let source = PixelRect { x: index % 100, y: index / 100, width: 512, height: 512 };
        Placement {
            cells,
            source,
            target: PixelRect { x: 0, y: 0, ..source },
            ..still(large.clone())
        }
    });
    let screen = Snapshot { images: heap.chain([red]).collect(), ..Snapshot::blank(size) };
    let mut scene = scene();
    scene.begin(520, 520, Backdrop::solid(Rgb::hex(0)));
    scene.pane(&Pane::new(&screen, &Palette::default()));
    let tiles = scene.layers().iter().filter_map(|layer| layer.tile.as_ref());
    assert!(tiles.map(|tile| 4 * tile.image.pixels().len()).sum::<usize>() <= 256 << 20);
    assert_eq!(painted(&scene)[8..10], [RED, GREEN]);
}

#[test]
fn an_animation_starts_when_it_comes_and_again_when_its_program_says_so() {
    let millis = Duration::from_millis;
    let mut clock = ImageClock::default();
    let mut at = |image: &Placement, time| {
        let images = std::slice::from_ref(image);
        clock.advance(images, millis(time));
        let is_red = clock.bitmap(&image.image).rgba()[0] == 255;
        (is_red, clock.next_change(images).map(|due| due.as_millis()))
    };
    let forever = animation(&[RED, BLUE], 100, Playback::Forever);
    assert_eq!(at(&forever, 530), (true, Some(630)));
    assert_eq!(at(&forever, 640), (false, Some(730)));
    let once = animation(&[RED, BLUE], 100, Playback::Times(1));
    assert_eq!(at(&once, 650), (true, Some(750)));
    assert_eq!(at(&once, 750), (false, None));

    let later = CaptureOptions { presentation_time_ms: 150, ..BUNDLED };
    assert!(picture(&screen_with(vec![forever]), &later).pixels().contains(&BLUE));
}

#[test]
fn an_svg_file_holds_no_pixel_that_is_hidden() {
    let colors = [RED, GREEN, BLUE];
    let mut screen = screen_with(vec![still(bitmap(27, 20, |x, _| colors[x as usize / 9]))]);
    hide_images(&mut screen.images, Rect::new(1, 0, 1, 1));
    let document = svg(&screen, &Palette::default(), &BUNDLED).unwrap().document;
    let (element, rest) = document.split_once("data:image/png;base64,").unwrap();
    assert!(element.ends_with("<image x=\"9\" y=\"10\" width=\"27\" height=\"20\" href=\""));
    let (file, _) = rest.split_once('"').unwrap();
    let image = Image::decode(&BASE64_STANDARD.decode(file).unwrap()).unwrap();
    assert_eq!(image.pixels()[..27], [[RED; 9], [0; 9], [BLUE; 9]].concat());
}
