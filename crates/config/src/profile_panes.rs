//! A profile's `panes`: a tab in which each pane is a profile of its own, or is split again.

use serde::Deserialize;

use crate::profile::{Profile, ProfileTable};

/// More would be too small to use, and a mistake could start a great many programs.
const MAX_PANES: usize = 16;

/// Where each pane goes, seen from the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Split {
    #[default]
    Right,
    Down,
}

/// An area that is split.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panes {
    /// How it is split.
    pub split: Split,
    /// At least one.
    pub panes: Vec<Pane>,
}

/// One part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pane {
    /// What runs there, with all that it takes over from the profile around it.
    pub profile: Profile,
    /// Its session's name.
    pub name: Option<String>,
    /// Its share of the area, relative to the others.
    pub size: u16,
}

impl Panes {
    /// The panes of a table that has some.
    pub(crate) fn of(mut table: ProfileTable) -> Result<Self, String> {
        if table.command.is_some() {
            return Err("give `command` to each of the `panes`, not beside them".into());
        }
        let mut panes = Vec::new();
        for mut inner in std::mem::take(&mut table.panes) {
            inherit(&mut inner, &table);
            let name = inner.name.take();
            let size = inner.size.take().map_or(1, Into::into);
            panes.push(Pane { profile: inner.try_into()?, name, size });
        }
        let panes = Self { split: table.split.unwrap_or_default(), panes };
        if panes.count() > MAX_PANES {
            return Err(format!("a profile may have at most {MAX_PANES} panes"));
        }
        Ok(panes)
    }

    fn count(&self) -> usize {
        self.panes.iter().map(|pane| pane.profile.panes.as_ref().map_or(1, Self::count)).sum()
    }
}

fn inherit(inner: &mut ProfileTable, outer: &ProfileTable) {
    inner.allow_agents = inner.allow_agents.or(outer.allow_agents);
    for (name, value) in &outer.env {
        inner.env.entry(name.clone()).or_insert_with(|| value.clone());
    }
    // A pane on a machine of its own has no use for the directory or the key of another.
    if inner.ssh.is_some() {
        return;
    }
    let is_relative =
        |cwd: &str| !cwd.starts_with(['/', '~']) && std::path::Path::new(cwd).is_relative();
    inner.cwd = match (inner.cwd.take(), &outer.cwd) {
        (Some(below), Some(base)) if is_relative(&below) => Some(format!("{base}/{below}")),
        (own, base) => own.or(base.clone()),
    };
    inner.ssh.clone_from(&outer.ssh);
    inner.port = inner.port.or(outer.port);
    inner.identity_file = inner.identity_file.take().or(outer.identity_file.clone());
    inner.ssh_options.extend_from_slice(&outer.ssh_options);
    inner.shell_integration = inner.shell_integration.or(outer.shell_integration);
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::Settings;

    fn parse(text: &str) -> Result<Settings, String> {
        let text = format!("[profiles.shop]\n{text}");
        Settings::parse(Path::new("config.toml"), &text).map_err(|error| error.message)
    }

    #[test]
    fn a_pane_takes_over_what_it_does_not_set() {
        let settings = parse(
            "cwd = '/shop'\nenv = { A = '1', B = '1' }\npanes = [{ command = 'vi' }, \
             { split = 'down', cwd = 'web', panes = [{ env.B = '2' }, { ssh = 'box' }] }]",
        )
        .unwrap();
        assert_eq!(settings.profile("shop/1").unwrap().argv().unwrap(), ["vi"]);
        let web = settings.profile("shop/2/1").unwrap();
        assert_eq!(web.cwd.as_deref(), Some(Path::new("/shop/web")));
        assert_eq!(web.env.values().collect::<Vec<_>>(), ["1", "2"]);
        let remote = settings.profile("shop/2/2").unwrap();
        assert!(
            remote.is_ssh()
                && !remote.allow_agents
                && !remote.argv().unwrap().join(" ").contains("shop")
        );
        assert!(
            ["shop/0", "shop/3", "shop/1/1", "shop/"]
                .iter()
                .all(|name| settings.profile(name).is_none())
        );
    }

    #[test]
    fn keys_in_the_wrong_place_are_mistakes() {
        assert!(parse("command = 'vi'\npanes = [{}]").unwrap_err().contains("to each of"));
        assert!(parse("size = 2").unwrap_err().contains("one of the `panes`"));
        assert!(parse("split = 'down'").unwrap_err().contains("needs `panes`"));
        assert!(parse(&format!("panes = [{}]", "{},".repeat(17))).unwrap_err().contains("at most"));
    }
}
