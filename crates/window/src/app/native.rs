//! The system's window, kept in step with the [`Ui`]: its fonts, title, pointer and picture.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use oriel_config::appearance;
use oriel_protocol::SessionId;
use oriel_protocol::viewer::{Answer, WindowSize};
use oriel_render::{CaptureOptions, FontOptions, Image, PixelSize, Rect, Scene};
use oriel_screen::Mods;
use oriel_screen::text::printable;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::Modifiers;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::{CursorIcon, ImePurpose, Theme, Window};

use super::attributes;
use super::startup::Startup;
use crate::desktop::OnDrop;
use crate::desktop::clipboard::Clipboard;
use crate::draw;
use crate::geometry::Measures;
use crate::input::keyboard::{self, RawKey};
use crate::paint::Painter;
use crate::ui::Ui;

/// The least time between two looks at the folders of fonts.
const FONT_SEARCH_GAP: Duration = Duration::from_secs(2);

/// What the system was last told, so that it is told only of changes.
#[derive(Default)]
struct Applied {
    title: String,
    pointer: Option<CursorIcon>,
    caret: Option<Rect>,
    dark: bool,
    fonts: Option<FontOptions>,
    settings: Option<appearance::Window>,
}

/// The picture that the settings name for the background.
struct BackgroundImage {
    path: PathBuf,
    /// `None` if it could not be read. It is tried again only when the path changes.
    image: Option<Arc<Image>>,
}

pub struct NativeWindow {
    painter: Painter,
    pub clipboard: Clipboard,
    pub window: Arc<Window>,
    pub occluded: bool,
    /// Whether a frame has reached the display yet.
    pub has_drawn: bool,
    pub modifiers: Modifiers,
    scene: Scene,
    background: Option<BackgroundImage>,
    size: PixelSize,
    refresh_interval: Duration,

    last_frame_time: Duration,
    permission: FramePermission,
    pub startup: Startup,
    applied: Applied,
    next_font_search: Instant,
}

/// On Wayland, a frame may be shown only when the compositor says so: before the window is
/// configured, or while it is hidden, presenting would fail or block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FramePermission {
    /// This is not Wayland.
    Always,
    NotRequested,
    Requested,
    Granted,
}

impl NativeWindow {
    pub fn open(
        event_loop: &ActiveEventLoop,
        ui: &mut Ui,
        activation: Option<String>,
        dropped: OnDrop,
    ) -> Result<Self, String> {
        if let Some(theme) = event_loop.system_theme() {
            ui.set_desktop_theme(theme);
        }
        let monitor =
            event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
        let scene = Scene::new(&ui.fonts(scale as f32));
        let attributes =
            attributes::for_window(ui, measures(ui, &scene, scale as f32), monitor, activation);
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| format!("cannot open a window: {error}"))?;
        let window = Arc::new(window);
        window.set_ime_allowed(true);
        window.set_ime_purpose(ImePurpose::Terminal);
        let painter = Painter::new(window.clone(), ui.settings.window.painter)
            .map_err(|error| error.to_string())?;
        let wayland = matches!(
            window.display_handle().map(|handle| handle.as_raw()),
            Ok(RawDisplayHandle::Wayland(_))
        );
        let size = window.inner_size();
        let mut native = Self {
            painter,
            clipboard: Clipboard::new(window.clone(), dropped),
            size: PixelSize::new(size.width, size.height),
            window,
            occluded: false,
            has_drawn: false,
            modifiers: Modifiers::default(),
            scene,
            background: None,
            refresh_interval: Duration::ZERO,
            last_frame_time: Duration::ZERO,
            next_font_search: ui.now + FONT_SEARCH_GAP,
            startup: Startup::begin(Instant::now()),
            permission: if wayland {
                FramePermission::NotRequested
            } else {
                FramePermission::Always
            },
            // Starting from the opposite makes `sync_with` set the window's theme.
            applied: Applied {
                dark: !ui.appearance.colors.palette.background.is_dark(),
                ..Applied::default()
            },
        };
        native.moved();
        native.sync_with(ui);
        Ok(native)
    }

    pub(super) fn is_on_wayland(&self) -> bool {
        self.permission != FramePermission::Always
    }

    pub fn resized(&mut self, size: PhysicalSize<u32>) {
        // A minimized window has no size on Windows, and its programs should not hear of that.
        if size.width > 0 && size.height > 0 {
            self.size = PixelSize::new(size.width, size.height);
        }
    }

    /// Reads the refresh rate again, since the window may now be on another monitor.
    pub fn moved(&mut self) {
        let rate =
            self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        self.refresh_interval =
            Duration::from_secs(1000) / rate.filter(|&rate| rate >= 20_000).unwrap_or(60_000);
    }

    /// The time between screen updates under a flood. Painting gets at most a fifth of it.
    pub fn update_interval(&self) -> Duration {
        let slowest = Duration::from_millis(100);
        if self.occluded || self.permission == FramePermission::Requested {
            slowest
        } else {
            (self.last_frame_time * 5).clamp(self.refresh_interval, slowest)
        }
    }

    /// The modifiers of a key event. An Option key that types accents is not Alt.
    pub fn typing_mods(&self, ui: &Ui, key: &RawKey) -> Mods {
        use appearance::OptionAsAlt;
        use winit::keyboard::ModifiersKeyState::Pressed;
        let is_alt = match ui.settings.window.option_as_alt {
            _ if !cfg!(target_os = "macos") => true,
            OptionAsAlt::None => false,
            OptionAsAlt::Left => self.modifiers.lalt_state() == Pressed,
            OptionAsAlt::Right => self.modifiers.ralt_state() == Pressed,
            OptionAsAlt::Both => true,
        };
        let mods = keyboard::mods(self.modifiers.state());
        if is_alt { mods } else { key.mods_with_typing_option(mods) }
    }

    /// Keeps a dead key from putting its accent on the next letter.
    pub fn forget_accent(&mut self) {
        self.window.reset_dead_keys();
        // An input method may be composing too, and only a new start resets it.
        self.window.set_ime_allowed(false);
        self.window.set_ime_allowed(true);
        self.applied.caret = None;
    }

    /// Applies whatever has changed in the settings, the size and the state.
    pub fn sync_with(&mut self, ui: &mut Ui) {
        let scale = self.window.scale_factor() as f32;
        let fonts = ui.fonts(scale);
        if self.applied.fonts.as_ref() != Some(&fonts) {
            self.scene.set_fonts(&fonts);
            self.applied.fonts = Some(fonts);
            if let [missing, ..] = self.scene.missing_families() {
                ui.show_toast(format!("The font {missing:?} is not installed"));
            }
        }
        if ui.now >= self.next_font_search {
            self.next_font_search = ui.now + FONT_SEARCH_GAP;
            ui.dirty |= self.scene.find_new_fonts();
        }
        if self.applied.settings.as_ref() != Some(&ui.settings.window) {
            self.applied.settings = Some(ui.settings.window.clone());
            self.window.set_decorations(ui.settings.window.decorations);
            self.window.set_transparent(ui.settings.window.opacity < 1.0);
            self.load_image(ui);
        }
        if ui.view.size != self.size && self.window.fullscreen().is_none() {
            let physical = PhysicalSize::new(self.size.width, self.size.height);
            let LogicalSize { width, height } = physical.to_logical(scale.into());
            ui.window_resized(WindowSize {
                width,
                height,
                maximized: self.window.is_maximized(),
                sidebar: None,
            });
        }
        ui.resize(self.size, measures(ui, &self.scene, scale));

        if self.applied.title != ui.title() {
            self.applied.title = ui.title().to_owned();
            self.window.set_title(&printable(&self.applied.title));
        }
        let dark = ui.appearance.colors.palette.background.is_dark();
        // Elsewhere, setting the window's theme would stop the reports of the system's.
        if self.applied.dark != dark && cfg!(target_os = "linux") {
            self.applied.dark = dark;
            self.window.set_theme(Some(if dark { Theme::Dark } else { Theme::Light }));
        }
        let pointer = (!ui.mouse.hidden).then(|| ui.pointer_icon());
        if self.applied.pointer != pointer {
            self.applied.pointer = pointer;
            self.window.set_cursor(pointer.unwrap_or_default());
            self.window.set_cursor_visible(pointer.is_some());
        }
    }

    /// When to look again for a font that the settings name and this machine lacks. Any other new font
    /// is found at the next event.
    pub fn font_search_due(&self) -> Option<Instant> {
        (!self.scene.missing_families().is_empty()).then_some(self.next_font_search)
    }

    fn load_image(&mut self, ui: &mut Ui) {
        let path = ui.settings.window.background_image.as_ref().map(|path| {
            match (path.strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => ui.settings_path().with_file_name("").join(path),
            }
        });
        if path.as_ref() != self.background.as_ref().map(|background| &background.path) {
            self.background = path.map(|path| {
                let image = Image::load(&path)
                    .inspect_err(|error| ui.show_toast(format!("No background image: {error}")));
                BackgroundImage { path, image: image.ok().map(Arc::new) }
            });
        }
    }

    fn image(&self) -> Option<Arc<Image>> {
        self.background.as_ref()?.image.clone()
    }

    pub fn redraw_requested(&mut self, ui: &mut Ui) {
        match self.permission {
            FramePermission::Always => self.painter.invalidate(),
            _ => self.permission = FramePermission::Granted,
        }
        ui.dirty = true;
    }

    fn can_draw(&self, ui: &Ui) -> bool {
        let awaits_output = self.is_on_wayland() && self.startup.deadline().is_some();
        let is_early = awaits_output || ui.awaits_screens();
        !self.occluded && self.permission != FramePermission::Requested && !is_early
    }

    pub fn draw_if_dirty(&mut self, ui: &mut Ui) -> Result<(), String> {
        if self.startup.deadline().is_some_and(|deadline| deadline <= ui.now || ui.shows_output()) {
            self.startup = Startup::FirstOutput;
            ui.screens_changed = true;
        }
        if !(ui.dirty || ui.screens_changed) || !self.can_draw(ui) {
            return Ok(());
        }
        if self.permission == FramePermission::NotRequested {
            self.permission = FramePermission::Requested;
            self.window.request_redraw();
            return Ok(());
        }
        let began = Instant::now();
        let image = self.image();
        ui.animate_images(self.update_interval());
        ui.refresh_tree();
        ui.view.is_sidebar_blank = self.startup != Startup::Over;
        draw::window(ui, &mut self.scene, image);
        let presented = self.painter.present(&self.scene).map_err(|error| error.to_string())?;
        self.last_frame_time = began.elapsed();
        self.has_drawn |= presented;
        if presented && self.permission == FramePermission::Granted {
            self.permission = FramePermission::NotRequested;
        }
        if let Some(caret) = ui.tree.caret()
            && self.applied.caret != Some(caret)
        {
            self.applied.caret = Some(caret);
            let position = PhysicalPosition::new(caret.x, caret.y);
            let size = PhysicalSize::new(caret.width, caret.height);
            self.window.set_ime_cursor_area(position, size);
        }
        ui.dirty = false;
        ui.screens_changed = false;
        if self.startup == Startup::FirstOutput {
            self.startup = Startup::Over;
            ui.screens_changed = true;
            return self.draw_if_dirty(ui);
        }
        Ok(())
    }

    pub fn capture(&mut self, ui: &mut Ui, session: SessionId) -> Result<Answer, String> {
        let hidden = self.occluded || self.window.is_minimized() == Some(true);
        let area = ui
            .view
            .geometry
            .pane(session)
            .filter(|_| !hidden)
            .ok_or("the pane's window is hidden")?;
        let image = self.image();
        draw::pane_alone(ui, &mut self.scene, image, &area);
        let capture = self.scene.capture(
            area.body,
            &ui.appearance.colors.palette,
            &CaptureOptions::default(),
        );
        let capture = capture.map_err(|error| error.to_string())?;
        let details = serde_json::to_string(&capture.details).map_err(|error| error.to_string())?;
        Ok(Answer::Picture {
            png: capture.png,
            width: capture.width,
            height: capture.height,
            details,
        })
    }
}

fn measures(ui: &Ui, scene: &Scene, scale: f32) -> Measures {
    let cell = scene.metrics();
    ui.measures_for(PixelSize::new(cell.width, cell.height), scale)
}
