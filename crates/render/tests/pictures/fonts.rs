//! Which font draws what.

use oriel_render::{Backdrop, CaptureOptions, FontOptions, Label, RenderDetails, Scene, capture};
use oriel_screen::{Attrs, Fit, Palette, Rgb, Row, Style};

use crate::support::*;

/// What Claude Code and Codex draw besides ASCII, boxes, blocks and braille.
const AGENT_SYMBOLS: &str = "·•…›←↓↑→⎿⏸⏺⏵■▸●◐◑⚠✔✘✓✗✢✳✶✻✽❯⧉↯∴※☐☒◯◉◻◼⎇↳⏎⇧⌥⌃⌘⛁⛶⛝ℹ★";

fn details(text: &str, options: &CaptureOptions) -> RenderDetails {
    capture(&plain(text), &Palette::default(), options).unwrap().details
}

fn installed(family: &str) -> bool {
    let scene = Scene::new(&FontOptions { family: Some(family.into()), ..FontOptions::default() });
    let found = scene.missing_families().is_empty();
    if !found {
        oriel_test_support::skip(&format!("the font {family} is not installed"));
    }
    found
}

#[test]
fn the_bundled_fonts_cover_what_agents_draw() {
    let details = details(AGENT_SYMBOLS, &CaptureOptions::default());
    assert_eq!(details.missing, [""; 0]);
    assert_eq!(details.system_fonts().count(), 0);
}

#[test]
fn symbols_stay_within_a_pixel_of_their_cell() {
    let lines: Vec<_> = AGENT_SYMBOLS.chars().map(|symbol| format!(" {symbol} ")).collect();
    let rows = cells(&plain(&lines.join("\n")), 1);
    for (line, rows) in lines.iter().zip(rows.chunks(20)) {
        let inked: Vec<_> =
            (0..27).filter(|&x| rows.iter().any(|row| row[x] != background())).collect();
        assert!(inked[0] >= 8 && inked[inked.len() - 1] <= 18, "{line} covers {inked:?}");
    }
}

#[test]
fn details_name_only_the_fonts_that_drew() {
    let names = |snapshot| {
        let fonts = capture(&snapshot, &Palette::default(), &BUNDLED).unwrap().details.fonts;
        fonts.into_iter().map(|font| font.name).collect::<Vec<_>>()
    };
    assert_eq!(names(plain("╭─╮ ⣿")), [""; 0]);
    assert_eq!(names(styled("a", with(Attrs::BOLD))), ["JetBrains Mono Bold"]);
    assert_eq!(names(plain("a✻⏺")), ["DejaVu Sans Mono", "JetBrains Mono", "Symbola"]);
}

#[test]
fn with_bundled_fonts_only_what_they_lack_is_named() {
    let details = details("中😀\u{200b}\u{a0}", &BUNDLED);
    assert_eq!(details.missing, ["U+4E2D"]);
    assert_eq!(details.system_fonts().count(), 0);
}

#[test]
fn a_combining_mark_joins_its_letter() {
    assert!(cells(&plain("e\u{301} "), 1) == cells(&plain("é "), 1));
    assert!(cells(&plain("x\u{323} "), 1) != cells(&plain("x "), 1));
}

#[test]
fn cjk_and_colour_emoji_come_from_the_system_and_are_named() {
    if !installed("Noto Sans CJK SC") || !installed("Noto Color Emoji") {
        return;
    }
    let options = CaptureOptions::default();
    let found = details("中한😀", &options);
    assert_eq!((found.system_fonts().count(), found.missing.len()), (2, 0));

    let is_colourful = |text| {
        let spread = |pixel: &u32| (pixel >> 16 & 0xff).abs_diff(pixel & 0xff);
        picture(&plain(text), &options).pixels().iter().any(|pixel| spread(pixel) > 60)
    };
    for emoji in ["😀", "⚡", "❤\u{fe0f}", "1\u{fe0f}\u{20e3}", "🇸🇪", "👩\u{200d}🚒"]
    {
        assert!(is_colourful(emoji), "{emoji}");
    }
    for text in ["❤ ", "⚠ ", "1 "] {
        assert!(!is_colourful(text), "{text}");
    }
    assert!(picture(&plain("👩\u{200d}🚒"), &options) != picture(&plain("👩"), &options));
}

#[test]
fn a_system_family_sets_the_grid_and_a_missing_one_is_reported() {
    let with_family = |family: &str| {
        Scene::new(&FontOptions { family: Some(family.into()), ..FontOptions::default() })
    };
    let bundled = Scene::new(&FontOptions::default()).metrics();
    let lacking = with_family("No Such Family");
    assert_eq!(lacking.missing_families(), ["No Such Family"]);
    assert_eq!(lacking.metrics(), bundled);

    if installed("DejaVu Sans Mono") {
        assert_eq!(with_family("DejaVu Sans Mono Bold").missing_families(), [""; 0]);
        let mut scene = with_family(" dejavu sans MONO ");
        assert_eq!((scene.metrics().width, scene.metrics().height), (9, 17));
        scene.begin(9, 17, Backdrop::solid(Rgb::hex(0)));
        scene.label(0, 0, "a", Label { bold: true, ..Label::new(Rgb::hex(0xffffff)) });
        let shot = scene.capture(scene.bounds(), &Palette::default(), &BUNDLED).unwrap();
        assert!(shot.details.system_fonts().eq(["DejaVu Sans Mono Bold"]));
    }
}

#[test]
fn horizontal_strokes_fill_whole_rows_at_any_size() {
    for size in [11.0, 13.0, 14.0, 15.0, 16.0, 18.75, 22.5, 30.0] {
        let mut scene = Scene::new(&FontOptions { size, ..FontOptions::default() });
        let cell = scene.metrics();
        for text in ["-", "=", "H"] {
            scene.begin(cell.width, cell.height, Backdrop::solid(Rgb::hex(0)));
            scene.label(0, 0, text, Label::new(Rgb::hex(0xffffff)));
            let pixels = painted(&scene);
            let middle = pixels.chunks(cell.width as usize).map(|row| row[row.len() / 2] & 0xff);
            let levels: Vec<_> = middle.collect();
            let crisp = levels.iter().all(|level| !(64..192).contains(level));
            assert!(crisp && levels.iter().any(|&level| level > 0), "{text} at {size}: {levels:?}");
        }
    }
}

#[test]
fn clusters_that_the_shaper_cannot_take_still_draw() {
    let flag_of_nowhere = "\u{1f1fc}\u{1f1f2}";
    let myanmar = "\u{1077}\u{1039}\u{1021}\u{1049}";
    for text in [flag_of_nowhere, myanmar, &format!("a{}", "\u{301}".repeat(500))] {
        let mut row = Row::default();
        row.push(text, Fit::WideCluster, Style::default(), None);
        let image = picture(&screen_of(vec![row]), &CaptureOptions::default());
        assert!(image.pixels().iter().any(|&pixel| pixel != background()));
    }
}

#[test]
fn any_text_draws() {
    let mut random = fastrand::Rng::with_seed(3);
    let marks = ['\u{200d}', '\u{fe0f}', '\u{301}', '\u{94d}', '\u{1f3fd}', '\u{20e3}'];
    let mut scene = Scene::new(&FontOptions::default());
    scene.begin(2000, 20, Backdrop::solid(Rgb::hex(0)));
    for _ in 0..10 {
        let mut text = String::new();
        for _ in 0..30 {
            let last = random.choice(['\u{ff}', '\u{1200}', '\u{3000}', '\u{1ffff}']).unwrap();
            text.push(random.char(..=last));
            text.extend((0..random.usize(..3)).map(|_| random.choice(marks).unwrap()));
        }
        assert_eq!(
            scene.label(0, 0, &text, Label::new(Rgb::hex(0xffffff))),
            oriel_render::label_cols(&text) * scene.metrics().width
        );
    }
    assert!(painted(&scene).contains(&0xffff_ffff));
}

#[test]
fn nerd_font_icons_are_built_in_but_leave_portable_pictures_as_they_were() {
    let icons = "\u{f07b} \u{e7a8} \u{f418} \u{f0320} ";
    let drawn = details(icons, &CaptureOptions::default());
    assert_eq!((drawn.missing.len(), drawn.system_fonts().count()), (0, 0));
    assert_eq!(details(icons, &BUNDLED).missing.len(), 4);
}

#[test]
fn a_feature_changes_the_glyphs_that_it_is_about() {
    let picture = |text, features: &[_]| {
        let options = FontOptions { features: features.to_vec(), ..FontOptions::default() };
        let mut scene = Scene::new(&options);
        scene.begin(60, 20, Backdrop::solid(Rgb::hex(0)));
        scene.label(0, 0, text, Label::new(Rgb::hex(0xffffff)));
        painted(&scene)
    };
    let slashed_zero = [(*b"zero", 1)];
    assert!(picture("0", &slashed_zero) != picture("0", &[]));
    assert!(picture("a1é->", &slashed_zero) == picture("a1é->", &[]));
    assert!(picture("->", &[(*b"calt", 0)]) != picture("->", &[]));
}
