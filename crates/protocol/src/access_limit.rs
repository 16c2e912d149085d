//! Access that the person has withdrawn, but that the settings file could not be made to say.
//!
//! The limit is stored as the names of empty files in the state directory, since those can be
//! created on a full disk.

use std::{fs, io};

use crate::{Access, AccessChange, Error, Home, Level, platform};

/// The most access that is in force, whatever the settings file grants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessLimit(pub Access);

/// Each file's name, and the limit that it sets.
const FILES: [(&str, Access); 5] = [
    ("limit-observe-off", Access { observe: Level::Off, ..Access::ALL }),
    ("limit-observe-shared", Access { observe: Level::Shared, ..Access::ALL }),
    ("limit-act-off", Access { act: Level::Off, ..Access::ALL }),
    ("limit-act-shared", Access { act: Level::Shared, ..Access::ALL }),
    ("limit-export-off", Access { export: false, ..Access::ALL }),
];

impl Default for AccessLimit {
    /// No limit.
    fn default() -> Self {
        Self(Access::ALL)
    }
}

impl AccessLimit {
    /// The stored limit.
    pub fn load(home: &Home) -> Self {
        let present = FILES.iter().filter(|(name, _)| home.state().join(name).exists());
        Self(present.fold(Access::ALL, |limit, (_, access)| limit.within(*access)))
    }

    /// Stores it. If that is cut short, what is stored is no wider than before.
    pub fn store(self, home: &Home) -> io::Result<()> {
        let holds = |access: &Access| self.0.within(*access) == self.0;
        for (name, _) in FILES.iter().filter(|(_, access)| holds(access)) {
            platform::private_file().write(true).create(true).open(home.state().join(name))?;
        }
        for (name, _) in FILES.iter().filter(|(_, access)| !holds(access)) {
            match fs::remove_file(home.state().join(name)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Without the parts that the settings file now says itself, so that later edits of it apply.
    pub fn lifted_by(self, granted: Access) -> Self {
        let limit = self.0;
        let lifted = AccessChange {
            observe: (granted.observe <= limit.observe).then_some(Level::All),
            act: (granted.act <= limit.act).then_some(Level::All),
            export: (granted.export <= limit.export).then_some(true),
        };
        Self(lifted.applied_to(limit))
    }
}

/// The access that a host would put in force, for a client to tell the person of.
pub struct StoredAccess {
    /// That access.
    pub access: Access,
    /// Why it is less than the settings file seems to say, as a clause.
    pub problem: Option<String>,
}

impl StoredAccess {
    /// Reads the settings file and the limit.
    pub fn load(home: &Home) -> Self {
        let granted = match Access::load(home.settings()) {
            Ok(granted) => granted.unwrap_or_default(),
            Err(error) => {
                let problem = format!("its settings cannot be read: {error}");
                return Self { access: Access::default(), problem: Some(problem) };
            }
        };
        let access = granted.within(AccessLimit::load(home).0);
        let problem = (access != granted).then(|| {
            format!(
                "it was withdrawn while {} could not be written. That file still says {granted}; \
                 only `oriel access` grants it again",
                home.settings().display()
            )
        });
        Self { access, problem }
    }
}

/// Stores what `change` withdraws. Only a host may grant anything, so for a change that would, this
/// fails with `unreachable`, which says why there is none.
pub(crate) fn withdraw_without_host(
    home: &Home,
    change: AccessChange,
    mut unreachable: Error,
) -> Result<Access, Error> {
    let before = StoredAccess::load(home).access;
    let wanted = change.applied_to(before);
    let most = change.applied_to(Access::ALL);
    let narrowed = before.within(most);
    if narrowed == before && wanted != before {
        return Err(unreachable);
    }
    match narrowed.store(home.settings()) {
        Ok(()) if narrowed == wanted => return Ok(narrowed),
        Ok(()) => {}
        Err(error) => {
            // Whether this has worked shows in the access that is told below.
            let _ = AccessLimit(AccessLimit::load(home).0.within(most)).store(home);
            unreachable.message += &format!(" {error}.");
        }
    }
    unreachable.message += &format!(" The stored access is {}.", StoredAccess::load(home).access);
    Err(unreachable)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_limit_is_read_as_it_was_stored() {
        let root = tempfile::tempdir().unwrap();
        let home = Home::at(root.path());
        home.prepare().unwrap();
        let levels = [Level::Off, Level::Shared, Level::All];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let [observe, act] = [(); 2].map(|()| levels[random.usize(..3)]);
            let limit = AccessLimit(Access { observe, act, export: random.bool() });
            limit.store(&home).unwrap();
            assert_eq!(AccessLimit::load(&home), limit);
        }
    }
}
