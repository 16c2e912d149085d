//! Follows the desktop's choice of light or dark. winit does not report it on X11 or Wayland, so it
//! comes from the settings portal on the session bus.

use futures_lite::StreamExt;
use winit::window::Theme;
use zbus::{Connection, OwnedVariant, Proxy, Variant};

pub const BUS_NAME: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const INTERFACE: &str = "org.freedesktop.portal.Settings";
const NAMESPACE: &str = "org.freedesktop.appearance";
const KEY: &str = "color-scheme";

/// Reports the preferred theme and each change of it, from a thread of its own, since the bus may
/// never answer. Without a bus or a portal, nothing is reported.
pub fn watch_theme(report: impl Fn(Theme) + Send + 'static) {
    std::thread::spawn(move || zbus::block_on(follow_theme(report)));
}

async fn follow_theme(report: impl Fn(Theme)) -> zbus::Result<()> {
    let bus = Connection::session().await?;
    let portal = Proxy::new(&bus, BUS_NAME, PATH, INTERFACE).await?;
    // Subscribing comes before reading, so that no change can fall between the two.
    let filter = [(0, NAMESPACE), (1, KEY)];
    let mut changes = portal.receive_signal_with_args("SettingChanged", &filter).await?;
    // A portal that cannot answer yet may still announce a change later.
    if let Ok(scheme) = portal.call::<_, _, OwnedVariant>("Read", &(NAMESPACE, KEY)).await {
        report(theme_of(&scheme));
    }
    while let Some(change) = changes.next().await {
        let (_namespace, _key, scheme): (String, String, OwnedVariant) =
            change.body().deserialize()?;
        report(theme_of(&scheme));
    }
    Ok(())
}

/// The portal says 1 for dark and 2 for light. 0, "no preference", is how GNOME says light.
fn theme_of(scheme: &Variant<'_>) -> Theme {
    match scheme {
        // `Read` wraps its answer in a second variant.
        Variant::Variant(inner) => theme_of(inner),
        Variant::U32(1) => Theme::Dark,
        _ => Theme::Light,
    }
}
