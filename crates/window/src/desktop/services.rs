//! Finds out which of the window's services the session bus offers, for `oriel doctor`.

use std::sync::mpsc::channel;
use std::time::Duration;

use zbus::Connection;
use zbus::fdo::DBusProxy;

const TIMEOUT: Duration = Duration::from_secs(2);

/// The services that run on the session bus, or that it would start when they are called.
#[derive(Clone, Copy, Debug)]
pub struct DesktopServices {
    /// The service that shows notifications.
    pub notifications: bool,
    /// The portal, which tells whether the desktop is light or dark.
    pub portal: bool,
}

impl DesktopServices {
    /// Asks the bus without starting any service. The error says why the bus could not be asked.
    pub fn find() -> Result<Self, String> {
        let (sender, answer) = channel();
        std::thread::spawn(move || sender.send(zbus::block_on(Self::ask_bus())).ok());
        match answer.recv_timeout(TIMEOUT) {
            Ok(Ok(services)) => Ok(services),
            Ok(Err(error)) => Err(format!("cannot reach the session bus ({error})")),
            Err(_) => Err("the session bus does not answer".into()),
        }
    }

    async fn ask_bus() -> zbus::Result<Self> {
        let connection = Connection::session().await?;
        let bus = DBusProxy::new(&connection).await?;
        let mut names = bus.list_names().await?;
        names.extend(bus.list_activatable_names().await?);
        let offers = |wanted: &str| names.iter().any(|name| name.as_str() == wanted);
        Ok(Self {
            notifications: offers("org.freedesktop.Notifications"),
            portal: offers(super::portal::BUS_NAME),
        })
    }
}
