//! Sharing a pane with agents.

use oriel_protocol::viewer::ToHost;
use oriel_protocol::{Level, Owner, SessionId};

use super::Ui;

/// How much of a pane's past agents get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    FromNowOn,
    WithHistory,
}

impl Ui {
    /// Sharing asks first, and stopping does not.
    pub(super) fn toggle_sharing(&mut self, session: SessionId) {
        let Some(info) = self.sessions.get(&session).map(|session| &session.info) else { return };
        if info.owner == Owner::Agent {
            self.show_toast("An agent started this session, so it is always shared");
        } else if info.shared {
            self.request(ToHost::Share { session, shared: false });
            self.show_toast(match self.access.observe {
                Level::All => "No longer shared, but access still covers every pane",
                Level::Off | Level::Shared => "This pane is no longer shared",
            });
        } else {
            self.confirm_share(session);
        }
    }

    pub(super) fn share(&mut self, session: SessionId, extent: Extent) {
        self.request(match extent {
            Extent::FromNowOn => ToHost::ShareFromNowOn(session),
            Extent::WithHistory => ToHost::Share { session, shared: true },
        });
        if let Some(machine) = session.machine.filter(|_| extent == Extent::FromNowOn) {
            // The host tells if that fails.
            return self.show_toast(format!("Sharing it once {machine} has withheld its history"));
        }
        self.show_toast(match self.access.observe {
            Level::Off => "Shared, but agent access is still off",
            Level::Shared | Level::All => "This pane is shared with agents",
        });
    }
}
