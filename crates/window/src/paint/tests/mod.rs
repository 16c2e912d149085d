//! Both painters against each other, and the GPU painter against what can go wrong.

use std::sync::Arc;

use oriel_render::{
    Backdrop, CaptureOptions, CursorStyle, FontOptions, Highlight, Image, Label, Pane, Point, Rect,
    Rgba, Scene, capture, paint,
};
use oriel_screen::unicode;
use oriel_screen::{
    Attrs, Bitmap, Color, CursorShape, Fit, Palette, PixelSize, Placement, Rgb, Row, Size,
    Snapshot, Style, Underline,
};

use super::Offscreen;

/// How far a channel may differ, out of 255. The CPU painter rounds after each multiplication and
/// a GPU after each blend, which adds up where translucent things overlap.
const TOLERANCE: u8 = 3;

fn offscreen() -> Option<Offscreen> {
    Offscreen::new().inspect_err(|error| oriel_test_support::skip(&error.to_string())).ok()
}

fn on_cpu(scene: &Scene) -> Vec<u32> {
    let mut pixels = vec![0; scene.bounds().area()];
    paint(scene, &mut pixels, scene.bounds(), scene.bounds());
    pixels
}

fn difference(one: &[u32], other: &[u32]) -> u8 {
    assert_eq!(one.len(), other.len());
    let channels = |pixels| bytemuck::cast_slice::<u32, u8>(pixels).iter();
    channels(one).zip(channels(other)).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[track_caller]
fn assert_agree(gpu: &mut Offscreen, scene: &Scene) {
    gpu.submit(scene).unwrap();
    let difference = difference(&gpu.read().unwrap(), &on_cpu(scene));
    assert!(difference <= TOLERANCE, "the painters differ by {difference}");
}

fn random_row(random: &mut fastrand::Rng) -> Arc<Row> {
    let mut row = Row::default();
    for _ in 0..random.usize(..9) {
        let [fg, bg] = [(); 2]
            .map(|()| if random.bool() { Color::Default } else { Color::Indexed(random.u8(..)) });
        let underline =
            random.choice([Underline::None, Underline::None, Underline::Curly]).unwrap();
        let attrs = Attrs::from_bits_truncate(random.u8(..) & random.u8(..));
        let style = Style { fg, bg, underline, attrs, ..Style::default() };
        for c in random.choice(["Wig", " ", "=>", "╭─╬▒⣷\u{e0b0}", "中😀", "✻é"]).unwrap().chars()
        {
            let text = c.to_string();
            row.push(&text, Fit::of_cell(&text, unicode::width(c) == 2), style, None);
        }
    }
    Arc::new(row)
}

fn random_screen(random: &mut fastrand::Rng) -> Snapshot {
    let rows = (0..10).map(|_| random_row(random)).collect();
    Snapshot { rows, ..Snapshot::blank(Size { cols: 48, rows: 10 }) }
}

/// Noise of this size, for cells of another size than the scene's. Half of them are translucent.
fn random_image(random: &mut fastrand::Rng, width: u32, height: u32) -> Placement {
    let alpha = if random.bool() { 0xff00_0000 } else { 0 };
    let rgba: Vec<_> =
        (0..width * height).flat_map(|_| (random.u32(..) | alpha).to_le_bytes()).collect();
    let bitmap = Bitmap::new(PixelSize { width, height }, rgba).unwrap();
    let image = Arc::new(oriel_screen::Image::still(1, bitmap));
    let cell = PixelSize { width: 8, height: 16 };
    let z = random.choice([i32::MIN, -1, 0]).unwrap();
    Placement { z, ..Placement::whole(image, random.u16(..4), random.u16(..6), cell) }
}

fn show(scene: &mut Scene, snapshot: &Snapshot, width: u32, height: u32) {
    let palette = Palette::default();
    scene.begin(width, height, Backdrop::solid(palette.background));
    scene.pane(&Pane::new(snapshot, &palette));
}

#[test]
fn the_painters_agree_on_panes_images_chrome_and_backdrops() {
    let Some(mut gpu) = offscreen() else { return };
    let mut random = fastrand::Rng::with_seed(6);
    let palette = Palette::default();
    let mut snapshot = random_screen(&mut random);
    let wallpaper = capture(&snapshot, &palette, &CaptureOptions::default()).unwrap();
    let wallpaper = Arc::new(Image::decode(&wallpaper.png).unwrap());
    let mut scene = Scene::new(&FontOptions::default());
    for frame in 0..24 {
        let size = [15.0, 18.75, 30.0][frame / 8];
        scene.set_fonts(&FontOptions { size, ..FontOptions::default() });
        snapshot.rows.rotate_left(1);
        snapshot.rows[9] = random_row(&mut random);
        snapshot.images =
            vec![random_image(&mut random, 50, 40), random_image(&mut random, 30, 70)];
        snapshot.cursor.col = random.u16(..12);
        snapshot.cursor.visible = true;
        let backdrop = Backdrop {
            opacity: [1.0, 0.7][frame % 2],
            image: (frame % 3 == 0).then(|| wallpaper.clone()),
            image_opacity: 0.4,
            ..Backdrop::solid(palette.background)
        };
        scene.begin(random.u32(200..330), random.u32(120..200), backdrop);
        let blue = Rgb::hex(0x3050a0);
        let highlights =
            [Highlight { row: 2, cols: 3..30, background: Some(blue), ..Highlight::default() }];
        let shape = random.choice([CursorShape::Block, CursorShape::Bar]).unwrap();
        for (x, dim) in [(-5, 0.0), (150, 0.3)] {
            scene.pane(&Pane {
                area: Rect::new(x + 8, 5, 140, 170),
                origin: Point::new(x, random.i32(-9..9)),
                highlights: &highlights,
                cursor: Some(CursorStyle { shape, ..CursorStyle::default() }),
                dim,
                ..Pane::new(&snapshot, &palette)
            });
        }
        let dialog = Rect::new(random.i32(-20..200), random.i32(-20..100), 120, 60);
        scene.shadow(dialog, 8, 10, Rgba::new(Rgb::hex(0), 0.4));
        scene.rounded(dialog, 8, Rgba::new(blue, 0.8));
        scene.outline(dialog, 8, 1, palette.foreground);
        scene.clip(Some(dialog));
        scene.label(
            dialog.x + 9,
            dialog.y + 9,
            "A label that is too long",
            Label::new(palette.foreground),
        );
        assert_agree(&mut gpu, &scene);
    }
}

#[test]
fn scrolling_uploads_only_the_new_row() {
    let Some(mut gpu) = offscreen() else { return };
    let mut random = fastrand::Rng::with_seed(7);
    let mut snapshot = random_screen(&mut random);
    let mut scene = Scene::new(&FontOptions::default());
    show(&mut scene, &snapshot, 440, 200);
    assert_agree(&mut gpu, &scene);
    let before = gpu.quads.instances.used;

    snapshot.rows.remove(0);
    let mut row = Row::default();
    row.push("new", Fit::Narrow, Style::default(), None);
    snapshot.rows.push(Arc::new(row));
    show(&mut scene, &snapshot, 440, 200);
    assert_agree(&mut gpu, &scene);
    assert_eq!(gpu.quads.instances.used - before, 3);
}

#[test]
fn an_image_wider_than_any_texture_shows_and_textures_go_with_their_images() {
    let Some(mut gpu) = offscreen() else { return };
    let mut random = fastrand::Rng::with_seed(11);
    let mut snapshot = random_screen(&mut random);
    let mut scene = Scene::new(&FontOptions::default());
    for _ in 0..6 {
        snapshot.images = vec![random_image(&mut random, 40_000, 4)];
        show(&mut scene, &snapshot, 700, 100);
        assert_agree(&mut gpu, &scene);
        // Two for this frame, and two for the last.
        assert!((2..=4).contains(&gpu.quads.tiles.bindings.len()));
    }
    snapshot.images.clear();
    for _ in 0..2 {
        show(&mut scene, &snapshot, 700, 100);
        assert_agree(&mut gpu, &scene);
    }
    assert!(gpu.quads.tiles.bindings.is_empty());
}

#[test]
fn a_full_instance_buffer_starts_again() {
    let Some(mut gpu) = offscreen() else { return };
    let mut random = fastrand::Rng::with_seed(8);
    let mut scene = Scene::new(&FontOptions::default());
    let mut snapshot = random_screen(&mut random);
    let mut restarts = 0;
    while restarts < 2 {
        snapshot.rows[1..].fill_with(|| random_row(&mut random));
        let before = gpu.quads.instances.used;
        show(&mut scene, &snapshot, 440, 200);
        gpu.submit(&scene).unwrap();
        if gpu.quads.instances.used < before {
            restarts += 1;
            assert_agree(&mut gpu, &scene);
        }
    }
}

#[test]
fn a_full_atlas_grows_and_then_drops_what_is_no_longer_shown() {
    let Some(mut gpu) = offscreen() else { return };
    let mut scene = Scene::new(&FontOptions { size: 400.0, ..FontOptions::default() });
    let letters: Vec<_> = ('A'..='Z').chain('À'..='Ý').chain('А'..='Я').collect();
    let mut uploaded = 0;
    for (bold, pair) in
        [false, true].into_iter().flat_map(|bold| letters.chunks(2).map(move |pair| (bold, pair)))
    {
        scene.begin(480, 300, Backdrop::solid(Rgb::hex(0)));
        scene.label(
            0,
            -100,
            &String::from_iter(pair),
            Label { bold, ..Label::new(Rgb::hex(0xffffff)) },
        );
        let atlas = gpu.quads.atlas.texture.clone();
        gpu.submit(&scene).unwrap();
        if atlas != gpu.quads.atlas.texture {
            assert_agree(&mut gpu, &scene);
        }
        uploaded += scene.layers()[0].quads.iter().map(|quad| quad.rect.area()).sum::<usize>();
    }
    assert_eq!(gpu.quads.atlas.side(), 2048);
    assert!(uploaded > 2 * 2048 * 2048);
}

#[cfg(target_os = "linux")]
mod on_a_display;
