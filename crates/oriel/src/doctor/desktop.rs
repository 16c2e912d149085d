//! The checks of what the window and captures need: a display, a GPU, fonts and the desktop's
//! services.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oriel_config::Settings;
use oriel_render::{CaptureOptions, FontOptions, Scene};
use oriel_screen::{Fit, Palette, Row, Size, Snapshot, Style};

use super::Finding::{self, Fine, Note};

const WITHOUT: &str = "the window cannot open, while attach, mcp, ctl, record and replay work";

pub fn display() -> Finding {
    if !cfg!(feature = "window") {
        return Note(format!("this build has no window: {WITHOUT}"));
    }
    if cfg!(any(target_os = "macos", windows)) {
        return Fine("the system's".into());
    }
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let (system, name, socket) = if let Some(name) = variable("WAYLAND_DISPLAY") {
        let socket = Path::new(&variable("XDG_RUNTIME_DIR").unwrap_or_default()).join(&name);
        ("Wayland", name, Some(socket))
    } else if let Some(name) = variable("DISPLAY") {
        let local = name.strip_prefix(':').and_then(|rest| rest.split('.').next());
        let socket = local.map(|number| PathBuf::from(format!("/tmp/.X11-unix/X{number}")));
        ("X11", name, socket)
    } else {
        return Note(format!("neither WAYLAND_DISPLAY nor DISPLAY is set: {WITHOUT}"));
    };
    match socket.filter(|socket| !socket.exists()) {
        Some(socket) => Note(format!(
            "{system} display {name} has no socket at {}; check that it runs",
            socket.display()
        )),
        None => Fine(format!("{system} display {name}")),
    }
}

#[cfg(feature = "window")]
pub fn gpu(settings: &Settings) -> Finding {
    let painter = oriel_window::describe_painter(settings.window.painter);
    match painter.split(' ').next() {
        Some("wgpu" | "CPU") => Fine(painter),
        _ => Finding::Problem(painter),
    }
}

#[cfg(not(feature = "window"))]
pub fn gpu(_: &Settings) -> Finding {
    Fine("not needed by this build".into())
}

/// Looks on the session bus for what shows notifications and what tells light from dark.
#[cfg(all(feature = "window", unix, not(target_os = "macos")))]
pub fn services() -> Finding {
    let services = match oriel_window::DesktopServices::find() {
        Ok(services) => services,
        Err(why) => {
            return Note(format!(
                "{why}: no notifications, and the theme cannot follow the desktop"
            ));
        }
    };
    let mut missing = Vec::new();
    if !services.notifications {
        missing.push("no notification service; for notifications, install one such as dunst");
    }
    if !services.portal {
        missing
            .push("no settings portal; to follow the desktop's theme, install xdg-desktop-portal");
    }
    if missing.is_empty() {
        Fine("a notification service and a portal are on the session bus".into())
    } else {
        Note(missing.join("; "))
    }
}

#[cfg(not(all(feature = "window", unix, not(target_os = "macos"))))]
pub fn services() -> Finding {
    Fine("no session bus is needed by this build".into())
}

/// Looks for the chosen families, and draws a Chinese character and an emoji to see what covers them.
pub fn fonts(settings: &Settings) -> Finding {
    let family = settings.font.family.clone();
    let fallback = settings.font.fallback.clone();
    let scene =
        Scene::new(&FontOptions { family: family.clone(), fallback, ..FontOptions::default() });
    if !scene.missing_families().is_empty() {
        let missing = scene.missing_families().join(", ");
        return Finding::Problem(format!(
            "not installed: {missing}; install it, or correct [font] in the settings"
        ));
    }
    let family = family.unwrap_or("the bundled JetBrains Mono".into());
    let uncovered: Vec<_> = [("中", "CJK"), ("🦀", "emoji")]
        .iter()
        .filter(|(text, _)| !is_covered(text))
        .map(|(_, kind)| *kind)
        .collect();
    if uncovered.is_empty() {
        Fine(format!("{family}, with system fonts for CJK and emoji"))
    } else {
        Note(format!(
            "{family}; no font has {}, so install one such as Noto",
            uncovered.join(" or ")
        ))
    }
}

fn is_covered(wide_character: &str) -> bool {
    let mut row = Row::default();
    row.push(wide_character, Fit::of_cell(wide_character, true), Style::default(), None);
    let mut snapshot = Snapshot::blank(Size { cols: 4, rows: 1 });
    snapshot.rows = vec![Arc::new(row)];
    let capture = oriel_render::capture(&snapshot, &Palette::default(), &CaptureOptions::default());
    capture.is_ok_and(|capture| capture.details.missing.is_empty())
}
