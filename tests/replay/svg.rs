//! `--svg` and `--theme`.

use std::fs;

use oriel_render::Image;
use oriel_test_support::Instance;

use crate::{cast, replay};

fn read(oriel: &Instance, name: &str) -> String {
    fs::read_to_string(oriel.home().join(name)).unwrap()
}

#[test]
fn every_row_is_there_as_text_and_stays_text() {
    let oriel = Instance::new();
    let output = "a \x1b[1;31mbold\x1b[m -> é\r\n│ 中 <b>&amp;\r\n]]></svg>";
    replay(&oriel, cast(&[(1.0, "o", output)]), &["--svg", "a.svg"]).success();
    let svg = read(&oriel, "a.svg");
    let tags = regex::Regex::new("<[^>]*>").unwrap();
    let rows = svg.lines().filter(|line| line.starts_with("<text"));
    let rows: Vec<_> = rows.map(|row| tags.replace_all(row, "")).collect();
    assert_eq!(rows, ["a bold -&gt; é", "│ 中 &lt;b&gt;&amp;amp;", "]]&gt;&lt;/svg&gt;"]);
    assert!(svg.len() < 60_000, "{} bytes", svg.len());
}

#[test]
fn a_theme_replaces_the_colours_of_the_recording() {
    let oriel = Instance::new();
    let file = cast(&[(1.0, "o", "a")]);
    replay(&oriel, &file, &["--theme", "nord", "--svg", "a.svg", "--png", "a.png"]).success();
    assert!(read(&oriel, "a.svg").contains("fill=\"#2e3440\""));
    assert_eq!(Image::load(&oriel.home().join("a.png")).unwrap().pixels()[0], 0xff2e_3440);
    replay(&oriel, &file, &["--theme", "none"]).assert_fails(2, "solarized-light");
}

#[cfg(target_os = "linux")]
mod in_chromium {
    use oriel_render::CAPTURE_CELL;
    use oriel_test_support::{require, run};

    use super::*;

    /// Chromium's picture of `a.svg`. It runs with no network, as the root of a namespace.
    fn screenshot(oriel: &Instance, width: u32, height: u32) -> Image {
        let mut chromium = oriel.program("unshare");
        chromium.args(["--map-root-user", "--net", "chromium", "--headless", "--no-sandbox"]);
        chromium.args(["--disable-gpu", "--disable-background-networking", "--no-first-run"]);
        chromium.args(["--hide-scrollbars", "--user-data-dir=profile", "--screenshot=shot.png"]);
        // The window's frame takes some of its height.
        run(chromium.arg(format!("--window-size={width},{}", height + 200)).arg("a.svg")).success();
        Image::load(&oriel.home().join("shot.png")).unwrap()
    }

    /// The largest difference in any colour between the means of two halves of a cell. Two
    /// rasterizers never agree on the edges of a letter, so pixels cannot be compared.
    fn worst_difference(png: &Image, shot: &Image) -> u32 {
        let width = u32::from(CAPTURE_CELL.0);
        let height = u32::from(CAPTURE_CELL.1) / 2;
        let mean = |image: &Image, left: u32, top: u32, shift: u32| {
            let mut sum = 0;
            for y in top..top + height {
                let row = &image.pixels()[(y * image.bounds().width + left) as usize..];
                sum += row[..width as usize].iter().map(|pixel| pixel >> shift & 0xff).sum::<u32>();
            }
            sum / (width * height)
        };
        let mut worst = 0;
        for top in (0..png.bounds().height).step_by(height as usize) {
            for left in (0..png.bounds().width).step_by(width as usize) {
                for shift in [0, 8, 16] {
                    worst = worst
                        .max(mean(png, left, top, shift).abs_diff(mean(shot, left, top, shift)));
                }
            }
        }
        worst
    }

    #[test]
    fn it_looks_as_the_png_does() {
        const TOLERANCE: u32 = 24;
        if !require("chromium") || !require("unshare") {
            return;
        }
        let oriel = Instance::new();
        let draw = |options: &[&str]| {
            let file = include_str!("../../replays/styles.cast");
            replay(&oriel, file, &[&["--at", "all", "--png", "a.png"], options].concat()).success();
            Image::load(&oriel.home().join("a.png")).unwrap()
        };
        let png = draw(&["--svg", "a.svg"]);
        let shot = screenshot(&oriel, png.bounds().width, png.bounds().height);
        let difference = worst_difference(&png, &shot);
        assert!(difference <= TOLERANCE, "{difference}");
        // The measure is fine enough to notice that one letter is missing.
        assert!(worst_difference(&draw(&["--mask", "(?<mask>b)old"]), &shot) > TOLERANCE);
    }
}
