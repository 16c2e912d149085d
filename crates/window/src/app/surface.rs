//! The system's window, kept in step with the [`Ui`]: its fonts, title, pointer and picture.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_config::appearance;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::Answer;
use oriel_render::{CaptureOptions, FontOptions, Image, Rect, Scene};
use oriel_screen::text::printable;
use oriel_screen::{Mods, Size};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::Modifiers;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::{CursorIcon, Icon, ImePurpose, Theme, Window, WindowAttributes};

use crate::desktop::clipboard::Clipboard;
use crate::draw;
use crate::geometry::Measures;
use crate::paint::{Choice, Painter};
use crate::ui::Ui;

const SMALLEST: Size = Size { cols: 10, rows: 2 };

pub fn painter_choice(setting: appearance::Painter) -> Choice {
    match setting {
        appearance::Painter::Auto => Choice::Auto,
        appearance::Painter::Gpu => Choice::Gpu,
        appearance::Painter::Cpu => Choice::Cpu,
    }
}

/// Takes the launcher's token out of the environment, which sessions inherit.
pub fn take_activation_token() -> Option<String> {
    let token = ["XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID"]
        .iter()
        .find_map(|name| std::env::var(name).ok());
    #[cfg(all(unix, not(target_os = "macos")))]
    winit::platform::startup_notify::reset_activation_token_env();
    token
}

/// What the system was last told, so that it is told only of changes.
#[derive(Default)]
struct Told {
    title: String,
    pointer: Option<CursorIcon>,
    caret: Option<Rect>,
    dark: bool,
    fonts: Option<FontOptions>,
    settings: Option<appearance::Window>,
}

pub struct Surface {
    painter: Painter,
    pub clipboard: Clipboard,
    pub window: Arc<Window>,
    pub occluded: bool,
    /// Whether a frame has reached the display yet.
    pub has_drawn: bool,
    pub modifiers: Modifiers,
    scene: Scene,
    image: Option<(PathBuf, Option<Arc<Image>>)>,
    size: PhysicalSize<u32>,
    refresh_interval: Duration,
    /// How long the last frame took.
    cost: Duration,
    /// On Wayland, a frame may be shown only when the compositor says so: before the window is
    /// configured, or while it is hidden, presenting would fail or block.
    turn: Turn,
    told: Told,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Always,
    Unasked,
    Asked,
    Granted,
}

impl Surface {
    pub fn open(
        event_loop: &ActiveEventLoop,
        ui: &mut Ui,
        activation: Option<String>,
        dropped: Box<dyn Fn(PathBuf) + Send>,
    ) -> Result<Self, String> {
        if let Some(theme) = event_loop.system_theme() {
            ui.set_desktop_theme(theme);
        }
        let monitor =
            event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
        let scene = Scene::new(&ui.fonts(scale as f32));
        let (settings, measures) = (&ui.settings.window, measures(ui, &scene, scale as f32));
        let logical =
            |size| PhysicalSize::<u32>::from(measures.window_for(size)).to_logical::<f64>(scale);
        let attributes = Window::default_attributes()
            .with_title("Oriel")
            .with_window_icon(icon())
            .with_inner_size(logical(settings.size))
            .with_min_inner_size(logical(SMALLEST))
            .with_decorations(settings.decorations)
            .with_transparent(settings.opacity < 1.0);
        let attributes = for_platform(attributes, ui, activation);
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| format!("cannot open a window: {error}"))?;
        let window = Arc::new(window);
        window.set_ime_allowed(true);
        window.set_ime_purpose(ImePurpose::Terminal);
        let painter = Painter::new(window.clone(), painter_choice(settings.painter))
            .map_err(|error| error.to_string())?;
        let wayland = matches!(
            window.display_handle().map(|it| it.as_raw()),
            Ok(RawDisplayHandle::Wayland(_))
        );
        let mut surface = Self {
            painter,
            clipboard: Clipboard::new(window.clone(), dropped),
            size: window.inner_size(),
            window,
            occluded: false,
            has_drawn: false,
            modifiers: Modifiers::default(),
            scene,
            image: None,
            refresh_interval: Duration::ZERO,
            cost: Duration::ZERO,
            turn: if wayland { Turn::Unasked } else { Turn::Always },
            told: Told { dark: !ui.colors.palette.background.is_dark(), ..Told::default() },
        };
        surface.moved();
        surface.follow(ui);
        Ok(surface)
    }

    pub fn resized(&mut self, size: PhysicalSize<u32>) {
        // A minimized window has no size on Windows, and its programs should not hear of that.
        if size.width > 0 && size.height > 0 {
            self.size = size;
        }
    }

    /// The window may be on another monitor.
    pub fn moved(&mut self) {
        let rate =
            self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        self.refresh_interval =
            Duration::from_secs(1000) / rate.filter(|&rate| rate >= 20_000).unwrap_or(60_000);
    }

    /// The time between frames under a flood. Painting gets at most a fifth of it.
    pub fn frame_interval(&self) -> Duration {
        let slowest = Duration::from_millis(100);
        if self.occluded || self.turn == Turn::Asked {
            slowest
        } else {
            (self.cost * 5).clamp(self.refresh_interval, slowest)
        }
    }

    /// The modifiers of a key event. An Option key that types accents is not Alt.
    pub fn typing_mods(&self, ui: &Ui) -> Mods {
        use appearance::OptionAsAlt;
        use winit::keyboard::ModifiersKeyState::Pressed;
        let is_alt = match ui.settings.window.option_as_alt {
            _ if !cfg!(target_os = "macos") => true,
            OptionAsAlt::None => false,
            OptionAsAlt::Left => self.modifiers.lalt_state() == Pressed,
            OptionAsAlt::Right => self.modifiers.ralt_state() == Pressed,
            OptionAsAlt::Both => true,
        };
        if is_alt { ui.mouse.mods } else { ui.mouse.mods - Mods::ALT }
    }

    /// Applies whatever has changed in the settings, the size and the state.
    pub fn follow(&mut self, ui: &mut Ui) {
        let scale = self.window.scale_factor() as f32;
        let fonts = ui.fonts(scale);
        if self.told.fonts.as_ref() != Some(&fonts) {
            self.scene.set_fonts(&fonts);
            self.told.fonts = Some(fonts);
            if let [missing, ..] = self.scene.missing_families() {
                ui.tell(format!("The font {missing:?} is not installed"));
            }
        }
        if self.told.settings.as_ref() != Some(&ui.settings.window) {
            self.told.settings = Some(ui.settings.window.clone());
            self.window.set_decorations(ui.settings.window.decorations);
            self.window.set_transparent(ui.settings.window.opacity < 1.0);
            self.load_image(ui);
        }
        ui.resize(self.size.into(), measures(ui, &self.scene, scale));

        if self.told.title != ui.title() {
            self.told.title = ui.title().to_owned();
            self.window.set_title(&printable(&self.told.title));
        }
        let dark = ui.colors.palette.background.is_dark();
        // Elsewhere, setting the window's theme would stop the reports of the system's.
        if std::mem::replace(&mut self.told.dark, dark) != dark && cfg!(target_os = "linux") {
            self.window.set_theme(Some(if dark { Theme::Dark } else { Theme::Light }));
        }
        let pointer = (!ui.mouse.hidden).then(|| ui.pointer_icon());
        if std::mem::replace(&mut self.told.pointer, pointer) != pointer {
            self.window.set_cursor(pointer.unwrap_or_default());
            self.window.set_cursor_visible(pointer.is_some());
        }
    }

    fn load_image(&mut self, ui: &mut Ui) {
        let path = ui.settings.window.background_image.as_ref().map(|path| {
            match (path.strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => ui.settings_path().with_file_name("").join(path),
            }
        });
        if path.as_ref() != self.image.as_ref().map(|(loaded, _)| loaded) {
            self.image = path.map(|path| {
                let image = Image::load(&path)
                    .map_err(|error| ui.tell(format!("No background image: {error}")));
                (path, image.ok().map(Arc::new))
            });
        }
    }

    fn image(&self) -> Option<Arc<Image>> {
        self.image.as_ref().and_then(|(_, image)| image.clone())
    }

    pub fn redraw_requested(&mut self, ui: &mut Ui) {
        match self.turn {
            Turn::Always => self.painter.invalidate(),
            _ => self.turn = Turn::Granted,
        }
        ui.dirty = true;
    }

    pub fn can_draw(&self, ui: &Ui) -> bool {
        !self.occluded && self.turn != Turn::Asked && !ui.awaits_frames()
    }

    /// Draws, if anything has changed.
    pub fn refresh(&mut self, ui: &mut Ui) -> Result<(), String> {
        if !ui.dirty || !self.can_draw(ui) {
            return Ok(());
        }
        if self.turn == Turn::Unasked {
            self.turn = Turn::Asked;
            self.window.request_redraw();
            return Ok(());
        }
        let (began, image) = (Instant::now(), self.image());
        let drawn = draw::window(ui, &mut self.scene, image);
        let presented = self.painter.present(&self.scene).map_err(|error| error.to_string())?;
        self.cost = began.elapsed();
        self.has_drawn |= presented;
        if presented && self.turn == Turn::Granted {
            self.turn = Turn::Unasked;
        }
        if let Some(caret) =
            drawn.caret.filter(|&caret| self.told.caret.replace(caret) != Some(caret))
        {
            let (at, size) = (
                PhysicalPosition::new(caret.x, caret.y),
                PhysicalSize::new(caret.width, caret.height),
            );
            self.window.set_ime_cursor_area(at, size);
        }
        ui.dirty = false;
        if std::mem::replace(&mut ui.mouse.controls, drawn.controls) != ui.mouse.controls {
            ui.hover();
        }
        Ok(())
    }

    pub fn capture(&mut self, ui: &mut Ui, session: SessionId) -> Result<Answer, String> {
        let hidden = self.occluded || self.window.is_minimized() == Some(true);
        let area =
            ui.geometry.pane(session).filter(|_| !hidden).ok_or("the pane's window is hidden")?;
        let image = self.image();
        draw::pane_alone(ui, &mut self.scene, image, &area);
        let capture = self.scene.capture(area.body, &ui.colors.palette, &CaptureOptions::default());
        let capture = capture.map_err(|error| error.to_string())?;
        let details = serde_json::to_string(&capture.details).map_err(|error| error.to_string())?;
        Ok(Answer::Picture {
            png: capture.png,
            width: capture.width,
            height: capture.height,
            details,
        })
    }

    pub fn resize(&mut self, (width, height): (u32, u32)) -> Result<(), String> {
        if self.window.is_maximized() || self.window.fullscreen().is_some() {
            return Err("the window is maximized or full screen".into());
        }
        // Wayland answers at once, and sends no event.
        if let Some(size) = self.window.request_inner_size(PhysicalSize::new(width, height)) {
            self.resized(size);
        }
        Ok(())
    }
}

fn icon() -> Option<Icon> {
    let image = Image::decode(include_bytes!("../../../../assets/icon/oriel-64.png")).ok()?;
    let rgba = image.pixels().iter().flat_map(|argb| argb.rotate_left(8).to_be_bytes());
    Icon::from_rgba(rgba.collect(), image.bounds().width, image.bounds().height).ok()
}

fn measures(ui: &Ui, scene: &Scene, scale: f32) -> Measures {
    let cell = scene.metrics();
    ui.measures_for((cell.width, cell.height), scale)
}

#[cfg(all(unix, not(target_os = "macos")))]
fn for_platform(
    attributes: WindowAttributes,
    _: &Ui,
    activation: Option<String>,
) -> WindowAttributes {
    use winit::platform::startup_notify::WindowAttributesExtStartupNotify;
    // The same call sets the app id on Wayland.
    let named =
        winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "oriel", "oriel");
    match activation {
        Some(token) => named.with_activation_token(winit::window::ActivationToken::from_raw(token)),
        None => named,
    }
}

#[cfg(target_os = "macos")]
fn for_platform(attributes: WindowAttributes, ui: &Ui, _: Option<String>) -> WindowAttributes {
    use winit::platform::macos::{OptionAsAlt, WindowAttributesExtMacOS};
    attributes.with_option_as_alt(match ui.settings.window.option_as_alt {
        appearance::OptionAsAlt::None => OptionAsAlt::None,
        appearance::OptionAsAlt::Left => OptionAsAlt::OnlyLeft,
        appearance::OptionAsAlt::Right => OptionAsAlt::OnlyRight,
        appearance::OptionAsAlt::Both => OptionAsAlt::Both,
    })
}

#[cfg(windows)]
fn for_platform(attributes: WindowAttributes, _: &Ui, _: Option<String>) -> WindowAttributes {
    winit::platform::windows::WindowAttributesExtWindows::with_class_name(attributes, "oriel")
}
