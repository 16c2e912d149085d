//! The row cache, damage, and what a window draws around its panes.

use std::sync::Arc;

use oriel_render::{
    Backdrop, CursorStyle, Damage, FontOptions, Highlight, Image, Label, Pane, Point, Rect, Rgba,
    Scene, paint,
};
use oriel_screen::{ColorOverrides, CursorShape, Palette, Rgb, Size, Snapshot};

use crate::support::*;

const BLACK: Rgb = Rgb::hex(0);
const WHITE: Rgb = Rgb::hex(0xffffff);

fn scene() -> Scene {
    Scene::new(&FontOptions { bundled_only: true, ..FontOptions::default() })
}

fn show(scene: &mut Scene, pane: &Pane<'_>) {
    scene.begin(180, 80, Backdrop::solid(pane.palette.background));
    scene.pane(pane);
}

#[test]
fn painting_only_the_damage_of_a_cached_scene_equals_painting_a_new_one() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut cached = scene();
    let mut damage = Damage::default();
    let mut snapshot = screen_of((0..5).map(|_| random_row(&mut random)).collect());
    snapshot.size.cols = 30;
    snapshot.cursor.visible = true;
    let mut palette = Palette::default();
    let mut pixels = vec![0; 200 * 110];
    let mut highlights = Vec::new();
    let mut dialogs = Vec::new();
    let mut cursor = CursorStyle::default();
    let mut blink_on = true;
    let mut dim = 0.0;
    let mut origin = Point::new(3, 3);
    for step in 0..150 {
        let color = Rgb(random.u8(..), random.u8(..), 0);
        match random.u8(..13) {
            0 => snapshot.rows[random.usize(..5)] = Arc::new(random_row(&mut random)),
            1 => snapshot.rows.rotate_left(1),
            2 => (snapshot.cursor.row, snapshot.cursor.col) = (random.u16(..5), random.u16(..9)),
            3 => {
                cursor = CursorStyle {
                    shape: CursorShape::Bar,
                    hollow: random.bool(),
                    color: Some(color),
                }
            }
            4 => blink_on = !blink_on,
            5 => dim = 0.3 - dim,
            6 => origin = Point::new(random.i32(-9..9), random.i32(-9..9)),
            7 => palette.foreground = color,
            8 => {
                snapshot.colors =
                    Arc::new(ColorOverrides { background: Some(color), ..Default::default() })
            }
            9 => highlights.push(Highlight {
                row: random.u16(..6),
                cols: random.u32(..9)..random.u32(..40),
                background: Some(color),
                ..Highlight::default()
            }),
            10 | 11 => dialogs.insert(
                random.usize(..=dialogs.len()),
                (random.i32(-9..190), random.i32(-9..99), color),
            ),
            _ => {
                highlights.pop();
                dialogs.drain(..dialogs.len() / 2);
            }
        }
        let describe = |scene: &mut Scene| {
            scene.begin(200, 110, Backdrop { opacity: 0.9, ..Backdrop::solid(palette.background) });
            let pane = Pane::new(&snapshot, &palette);
            scene.pane(&Pane {
                origin,
                highlights: &highlights,
                cursor: Some(cursor),
                blink_on,
                dim,
                ..pane
            });
            for &(x, y, color) in &dialogs {
                scene.rounded(Rect::new(x, y, 40, 25), 6, Rgba::new(color, 0.5));
            }
        };
        describe(&mut cached);
        for area in damage.update(&cached) {
            paint(&cached, &mut pixels, cached.bounds(), area);
        }
        let mut fresh = scene();
        describe(&mut fresh);
        assert!(pixels == painted(&fresh), "after step {step}");
    }
}

#[test]
fn only_a_changed_row_is_rebuilt_and_damaged() {
    let mut scene = scene();
    let mut damage = Damage::default();
    let palette = Palette::default();
    let mut snapshot = plain("one\ntwo\nthree");
    show(&mut scene, &Pane::new(&snapshot, &palette));
    assert_eq!(damage.update(&scene), [scene.bounds()]);
    let before = scene.layers().to_vec();

    snapshot.rows[1] = plain("████").rows.remove(0);
    show(&mut scene, &Pane::new(&snapshot, &palette));
    assert_eq!(damage.update(&scene), [Rect::new(0, 20, 36, 20)]);
    let kept =
        before.iter().zip(scene.layers()).map(|(old, new)| Arc::ptr_eq(&old.quads, &new.quads));
    assert!(kept.eq([true, false, true]));

    show(&mut scene, &Pane::new(&snapshot, &palette));
    assert_eq!(damage.update(&scene), []);
}

#[test]
fn a_highlight_reaches_past_the_text_but_not_past_the_pane() {
    let mut scene = scene();
    let palette = Palette::default();
    let snapshot = Snapshot::blank(Size { cols: 10, rows: 4 });
    let highlights =
        [Highlight { row: 1, cols: 2..u32::MAX, background: Some(WHITE), ..Highlight::default() }];
    let pane = Pane { highlights: &highlights, ..Pane::new(&snapshot, &palette) };
    for (area, expected) in [(pane.area, 8 * 9 * 20), (Rect::new(0, 0, 50, 30), (50 - 18) * 10)] {
        show(&mut scene, &Pane { area, ..pane });
        assert_eq!(
            painted(&scene).iter().filter(|&&shown| shown == pixel(WHITE)).count(),
            expected
        );
    }
}

#[test]
fn translucent_shapes_cover_each_pixel_at_most_once() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut scene = scene();
    for _ in 0..300 {
        let rect = Rect::new(2, 2, random.u32(1..26), random.u32(1..26));
        let radius = random.u32(..15);
        let thickness = random.u32(1..30);
        scene.begin(30, 30, Backdrop::solid(BLACK));
        scene.outline(rect, radius, thickness, Rgba::new(WHITE, 0.5));
        let corner = radius.min(rect.width.min(rect.height) / 2) as i32;
        for (index, shown) in (0..).zip(painted(&scene)) {
            let x = index % 30;
            let y = index / 30;
            let level = shown & 0xff;
            let in_corner = (x < rect.x + corner || x >= rect.right() - corner)
                && (y < rect.y + corner || y >= rect.bottom() - corner);
            let on_border = rect.contains(Point::new(x, y))
                && !rect.inset(thickness as i32).contains(Point::new(x, y));
            let right = if in_corner && rect.contains(Point::new(x, y)) {
                level <= 128
            } else {
                level == 128 * u32::from(on_border)
            };
            assert!(right, "{level} at {x},{y} of {rect:?}, radius {radius}, {thickness} thick");
        }
    }
}

#[test]
fn a_label_is_cut_to_its_width_and_shows_no_control_characters() {
    let mut scene = scene();
    let mut draw = |text: &str, max_width| {
        scene.begin(90, 20, Backdrop::solid(BLACK));
        let width = scene.label(0, 0, text, Label { max_width, ..Label::new(WHITE) });
        (width, painted(&scene))
    };
    assert!(draw("abcdef", Some(40)) == draw("abc…", None));
    assert!(draw("abcd", Some(36)) == draw("abcd", None));
    assert!(draw("a中中", Some(36)) == draw("a中…", None));
    assert!(draw("a\x1b\r\nb\u{202e}", None) == draw("a   b", None));
    let (width, _) = draw("abc", Some(8));
    assert_eq!(width, 0);
}

#[test]
fn the_backdrop_mixes_its_picture_and_opacity() {
    let image = Some(Arc::new(picture(&plain("  "), &BUNDLED)));
    let mut scene = scene();
    let mut corner = |backdrop| {
        scene.begin(7, 50, backdrop);
        painted(&scene)[0]
    };
    assert_eq!(corner(Backdrop { opacity: 0.5, ..Backdrop::solid(WHITE) }), 0x8080_8080);
    let pictured = Backdrop { image, ..Backdrop::solid(WHITE) };
    assert_eq!(corner(pictured.clone()), background());
    assert_eq!(corner(Backdrop { image_opacity: 0.0, opacity: 0.5, ..pictured }), 0x8080_8080);
}

#[test]
fn a_live_capture_is_that_part_of_the_frame() {
    let mut scene = scene();
    let palette = Palette::default();
    show(&mut scene, &Pane::new(&plain("a█\nb "), &palette));
    let shot = scene.capture(Rect::new(9, 0, 9, 20), &palette, &BUNDLED).unwrap();
    assert_eq!(Image::decode(&shot.png).unwrap().pixels(), [foreground(); 180]);
    assert!(scene.capture(Rect::new(500, 0, 9, 20), &palette, &BUNDLED).is_err());
}

#[test]
fn a_typed_letter_damages_only_its_own_cell() {
    let mut scene = scene();
    let mut damage = Damage::default();
    let palette = Palette::default();
    let mut changes = |text| {
        show(&mut scene, &Pane::new(&plain(text), &palette));
        damage.update(&scene)
    };
    changes("typing");
    assert_eq!(changes("typing█"), [Rect::new(54, 0, 9, 20)]);
}

#[test]
fn a_part_that_is_kept_looks_the_same_in_fewer_layers() {
    let describe = |scene: &mut Scene| {
        scene.rect(Rect::new(0, 0, 60, 50), Rgba::new(WHITE, 0.2));
        scene.clip(Some(Rect::new(0, 0, 60, 50)));
        for row in 0..4 {
            scene.label(3, 20 * row, "label", Label::new(WHITE));
        }
    };
    let mut scene = scene();
    scene.begin(90, 90, Backdrop::solid(BLACK));
    describe(&mut scene);
    let expected = painted(&scene);
    for _ in 0..2 {
        scene.begin(90, 90, Backdrop::solid(BLACK));
        scene.repeat_or_describe(1, describe);
        assert!(painted(&scene) == expected);
        assert_eq!(scene.layers().len(), 3);
    }
}
