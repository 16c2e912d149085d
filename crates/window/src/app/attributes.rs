//! What the system is told about the window when it is created.

use oriel_config::appearance;
use oriel_render::{Image, PixelSize};
use oriel_screen::Size;
use winit::dpi::PhysicalSize;
use winit::monitor::MonitorHandle;
use winit::window::{Icon, Window, WindowAttributes};

use super::{accessibility, placing};
use crate::geometry::Measures;
use crate::regions::Navigation;
use crate::ui::Ui;

const SMALLEST: Size = Size { cols: 10, rows: 2 };

/// Takes the launcher's token out of the environment, which sessions inherit.
pub fn take_activation_token() -> Option<String> {
    let token = ["XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID"]
        .iter()
        .find_map(|name| std::env::var(name).ok());
    #[cfg(all(unix, not(target_os = "macos")))]
    winit::platform::startup_notify::reset_activation_token_env();
    token
}

/// `monitor` is the one on which the window is expected to open.
pub fn for_window(
    ui: &Ui,
    measures: Measures,
    monitor: Option<MonitorHandle>,
    activation: Option<String>,
) -> WindowAttributes {
    let settings = &ui.settings.window;
    let start = &ui.connection.start;
    let logical = |PixelSize { width, height }| {
        PhysicalSize::new(width, height).to_logical::<f64>(measures.scale.into())
    };
    let wanted = ui.navigation().window_for(settings.size, measures);
    let attributes = Window::default_attributes()
        .with_title("Oriel")
        .with_visible(!accessibility::PRECEDES_SHOWING)
        .with_window_icon(icon())
        .with_inner_size(logical(placing::fit(wanted, monitor.as_ref())))
        .with_min_inner_size(logical(Navigation::Bar.window_for(SMALLEST, measures)))
        .with_maximized(start.maximized)
        .with_decorations(settings.decorations)
        .with_transparent(settings.opacity < 1.0);
    for_platform(attributes, settings, start.class.as_deref().unwrap_or("oriel"), activation)
}

fn icon() -> Option<Icon> {
    let image = Image::decode(include_bytes!("../../../../assets/icon/oriel-64.png")).ok()?;
    let rgba = image.pixels().iter().flat_map(|argb| argb.rotate_left(8).to_be_bytes());
    Icon::from_rgba(rgba.collect(), image.bounds().width, image.bounds().height).ok()
}

#[cfg(all(unix, not(target_os = "macos")))]
fn for_platform(
    attributes: WindowAttributes,
    _: &appearance::Window,
    class: &str,
    activation: Option<String>,
) -> WindowAttributes {
    use winit::platform::startup_notify::WindowAttributesExtStartupNotify;
    // The same call sets the app id on Wayland.
    let named = winit::platform::x11::WindowAttributesExtX11::with_name(attributes, class, class);
    match activation {
        Some(token) => named.with_activation_token(winit::window::ActivationToken::from_raw(token)),
        None => named,
    }
}

#[cfg(target_os = "macos")]
fn for_platform(
    attributes: WindowAttributes,
    settings: &appearance::Window,
    _: &str,
    _: Option<String>,
) -> WindowAttributes {
    use winit::platform::macos::{OptionAsAlt, WindowAttributesExtMacOS};
    attributes.with_option_as_alt(match settings.option_as_alt {
        appearance::OptionAsAlt::None => OptionAsAlt::None,
        appearance::OptionAsAlt::Left => OptionAsAlt::OnlyLeft,
        appearance::OptionAsAlt::Right => OptionAsAlt::OnlyRight,
        appearance::OptionAsAlt::Both => OptionAsAlt::Both,
    })
}

#[cfg(windows)]
fn for_platform(
    attributes: WindowAttributes,
    _: &appearance::Window,
    class: &str,
    _: Option<String>,
) -> WindowAttributes {
    winit::platform::windows::WindowAttributesExtWindows::with_class_name(attributes, class)
}
