//! A real window under Xvfb, whose pixels are read from the server's frame buffer file.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_render::{FontOptions, Scene};
use oriel_screen::{Size, Snapshot};
use oriel_test_support::wait_for;
use winit::dpi::PhysicalSize;
use winit::event_loop::EventLoop;
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::Window;

use super::super::{Backend, PaintError, Painter, PainterChoice};
use super::{TOLERANCE, difference, offscreen, on_cpu, random_row, random_screen, show};

const WIDTH: u32 = 440;
const HEIGHT: u32 = 200;
const FRAME_BUFFER: &str = "ORIEL_TEST_FRAME_BUFFER";

/// Runs the calling test again in a process of its own, on a new display: winit finds its display
/// in the environment and allows one event loop. There, returns the frame buffer's file.
fn on_own_display(server_options: &[&str]) -> Option<PathBuf> {
    if let Some(file) = std::env::var_os(FRAME_BUFFER) {
        return Some(file.into());
    }
    if !oriel_test_support::require("Xvfb") || offscreen().is_none() {
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-terminate", "-screen", "0"])
        .arg(format!("{WIDTH}x{HEIGHT}x24"))
        .arg("-fbdir")
        .arg(folder.path())
        .args(server_options)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut display = String::from(":");
    BufReader::new(server.stdout.take().unwrap()).read_line(&mut display).unwrap();
    let test = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env("DISPLAY", display.trim())
        .env(FRAME_BUFFER, folder.path().join("Xvfb_screen0"))
        .env_remove("WAYLAND_DISPLAY")
        .stderr(Stdio::inherit())
        .output();
    _ = server.kill();
    server.wait().unwrap();
    let report = String::from_utf8(test.unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
    None
}

/// The pixels as `0xffRRGGBB`, and by how much the display's depth may have changed a colour.
fn read_frame_buffer(frame_buffer: &Path) -> (Vec<u32>, u8) {
    // An XWD file has its depth in the 16th byte, and ends with its pixels.
    let file = std::fs::read(frame_buffer).unwrap();
    let (bytes, [red, green, blue], rounding) = match file[15] {
        16 => (2, [5, 6, 5], 7),
        30 => (4, [10, 10, 10], 0),
        _ => (4, [8, 8, 8], 0),
    };
    let decode = |stored: &[u8]| {
        let pixel = stored.iter().rfold(0, |pixel, &byte| pixel << 8 | u32::from(byte));
        let channel = |shift: u32, bits: u32| ((pixel >> shift) % (1 << bits) * 256) >> bits;
        0xff00_0000
            | channel(green + blue, red) << 16
            | channel(blue, green) << 8
            | channel(0, blue)
    };
    let pixels = &file[file.len() - bytes * (WIDTH * HEIGHT) as usize..];
    (pixels.chunks(bytes).map(decode).collect(), rounding)
}

#[track_caller]
fn assert_shows(window: &Window, frame_buffer: &Path, scene: &Scene) {
    // A round trip sends the requests on, as the event loop would.
    assert_eq!(window.inner_size().width, WIDTH);
    let expected = on_cpu(scene);
    let deadline = Instant::now() + Duration::from_secs(20);
    loop {
        let (shown, rounding) = read_frame_buffer(frame_buffer);
        if difference(&shown, &expected) <= TOLERANCE + rounding {
            return;
        }
        assert!(Instant::now() < deadline, "the display does not show the scene");
        std::thread::yield_now();
    }
}

fn open_window(transparent: bool) -> (EventLoop<()>, Arc<Window>) {
    let event_loop = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
    let attributes = Window::default_attributes().with_inner_size(PhysicalSize::new(WIDTH, HEIGHT));
    #[expect(deprecated, reason = "the tests need a window but none of its events")]
    let window = event_loop.create_window(attributes.with_transparent(transparent)).unwrap();
    (event_loop, Arc::new(window))
}

/// A painter that has drawn its first frames, until it was no longer opening the GPU.
fn opened(window: &Arc<Window>, choice: PainterChoice) -> Result<Painter, PaintError> {
    let mut painter = Painter::new(window.clone(), choice)?;
    assert!(matches!(painter.backend, Some(Backend::Software(_))));
    let mut scene = Scene::new(&FontOptions::default());
    show(&mut scene, &Snapshot::blank(Size::MIN), WIDTH, HEIGHT);
    let outcome = wait_for("the GPU to be opened", || match painter.present(&scene) {
        Ok(_) if painter.opening.is_some() => None,
        outcome => Some(outcome),
    });
    outcome.map(|_| painter)
}

#[test]
fn either_painter_shows_on_a_window_with_an_alpha_channel() {
    let Some(frame_buffer) = on_own_display(&[]) else { return };
    let (_event_loop, window) = open_window(true);
    let mut random = fastrand::Rng::with_seed(10);
    let mut scene = Scene::new(&FontOptions::default());
    for choice in [PainterChoice::Gpu, PainterChoice::Cpu] {
        let mut painter = match opened(&window, choice) {
            Ok(painter) => painter,
            Err(error) => return oriel_test_support::skip(&format!("no OpenGL driver: {error}")),
        };
        show(&mut scene, &random_screen(&mut random), WIDTH, HEIGHT);
        assert!(painter.present(&scene).unwrap());
        assert_shows(&window, &frame_buffer, &scene);
    }
}

#[test]
fn a_window_shows_each_frame_and_outlives_its_surface_and_its_gpu() {
    let Some(frame_buffer) = on_own_display(&[]) else { return };
    let (_event_loop, window) = open_window(false);
    let mut random = fastrand::Rng::with_seed(9);
    let mut snapshot = random_screen(&mut random);
    let mut scene = Scene::new(&FontOptions::default());
    let mut next_frame = |painter: &mut Painter| {
        snapshot.rows[random.usize(..10)] = random_row(&mut random);
        show(&mut scene, &snapshot, WIDTH, HEIGHT);
        assert!(painter.present(&scene).unwrap());
        assert_shows(&window, &frame_buffer, &scene);
        show(&mut scene, &snapshot, WIDTH, HEIGHT);
        assert!(!painter.present(&scene).unwrap(), "an unchanged frame was drawn");
    };
    let lose_device = |painter: &Painter| match &painter.backend {
        Some(Backend::Hardware(hardware)) => hardware.gpu.device.destroy(),
        _ => panic!("{} draws", painter.description()),
    };

    let mut painter = opened(&window, PainterChoice::Gpu).unwrap();
    next_frame(&mut painter);
    // No driver loses a surface on request, but one whose frame is held gives no other either.
    let Some(Backend::Hardware(hardware)) = &painter.backend else { panic!("the CPU draws") };
    let held = hardware.surface.get_current_texture();
    next_frame(&mut painter);
    drop(held);
    for _ in 0..2 {
        next_frame(&mut painter);
        next_frame(&mut painter);
        lose_device(&painter);
    }
    // This time it does not come back.
    painter.choice = PainterChoice::Cpu;
    for _ in 0..4 {
        next_frame(&mut painter);
    }
    assert!(painter.description().starts_with("CPU"));
}

/// A painter shows a whole frame, small changes to it, and the same after frames of other sizes.
fn assert_shows_each_change(choice: PainterChoice, frame_buffer: &Path) {
    let (_event_loop, window) = open_window(false);
    let mut random = fastrand::Rng::with_seed(12);
    let mut snapshot = random_screen(&mut random);
    let mut scene = Scene::new(&FontOptions::default());
    let mut painter = opened(&window, choice).unwrap();
    for frame in 0..12 {
        snapshot.rows[random.usize(..10)] = random_row(&mut random);
        if frame % 4 == 3 {
            show(&mut scene, &snapshot, random.u32(1..2 * WIDTH), random.u32(1..2 * HEIGHT));
            assert!(painter.present(&scene).unwrap());
        }
        show(&mut scene, &snapshot, WIDTH, HEIGHT);
        painter.present(&scene).unwrap();
        assert_shows(&window, frame_buffer, &scene);
    }
}

#[test]
fn the_cpu_painter_shows_each_change_through_shared_memory() {
    let Some(frame_buffer) = on_own_display(&[]) else { return };
    assert_shows_each_change(PainterChoice::Cpu, &frame_buffer);
}

#[test]
fn the_cpu_painter_shows_each_change_on_a_server_that_shares_no_memory() {
    let Some(frame_buffer) = on_own_display(&["-extension", "MIT-SHM"]) else { return };
    assert_shows_each_change(PainterChoice::Cpu, &frame_buffer);
}

#[test]
fn the_cpu_painter_shows_each_change_on_a_display_of_16_bits() {
    let screen = format!("{WIDTH}x{HEIGHT}x16");
    let Some(frame_buffer) = on_own_display(&["-screen", "0", &screen]) else { return };
    assert_shows_each_change(PainterChoice::Cpu, &frame_buffer);
}

#[test]
fn the_cpu_painter_shows_each_change_on_a_display_of_30_bits() {
    let screen = format!("{WIDTH}x{HEIGHT}x30");
    let Some(frame_buffer) = on_own_display(&["-screen", "0", &screen]) else { return };
    assert_shows_each_change(PainterChoice::Cpu, &frame_buffer);
}

#[test]
fn the_gpu_painter_shows_each_change() {
    let Some(frame_buffer) = on_own_display(&[]) else { return };
    assert_shows_each_change(PainterChoice::Gpu, &frame_buffer);
}
