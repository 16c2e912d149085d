//! `[profiles.NAME]`: a named way to start a session, here or on another machine through `ssh`.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;

use oriel_screen::text::shell_quoted;
use serde::Deserialize;

use crate::profile_panes::{Panes, Split};
use crate::settings::{environment, some_command};

/// A profile, reduced to what is started on this machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "ProfileTable")]
pub struct Profile {
    /// The local directory to start in, with `~` expanded.
    pub cwd: Option<PathBuf>,
    /// Additions to the local program's environment.
    pub env: BTreeMap<String, String>,
    /// Whether agents may spawn it and act on it even though it reaches another machine.
    pub allow_agents: bool,
    /// If it is a tab of several panes, these say what runs, and nothing else here does.
    pub panes: Option<Panes>,
    argv: Option<Vec<String>>,
    /// If it is a login with shell integration, what the other machine runs up to its shell's name.
    before_login: Option<String>,
    /// The machine that it names with `ssh`.
    pub remote: Option<Remote>,
}

/// Another machine, and how a profile starts a session there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remote {
    /// The arguments of `ssh` that reach it. The last is the destination.
    pub ssh_arguments: Vec<String>,
    /// The program and its arguments; none for the user's shell.
    pub command: Option<Vec<String>>,
    /// The directory there.
    pub cwd: Option<String>,
    /// Additions to the environment there.
    pub env: BTreeMap<String, String>,
}

impl Profile {
    /// The program and its arguments; none for the user's shell.
    pub fn argv(&self) -> Option<Vec<String>> {
        self.argv.clone()
    }

    /// The same, if it is a login on another machine that may run `login` in place of its shell.
    pub fn argv_with_login(&self, login: &str) -> Option<Vec<String>> {
        let line = format!("{} {login}", self.before_login.as_ref()?);
        let mut argv = self.argv.clone()?;
        let destination = argv.iter().position(|argument| argument == "--")? + 1;
        argv.truncate(destination + 1);
        argv.push(line);
        Some(argv)
    }

    /// Whether it may reach another machine. A command counts if any word in it so much as names
    /// such a client, as `sh -c "ssh prod"` and `gcloud compute ssh` do.
    pub fn is_ssh(&self) -> bool {
        let words = self
            .argv
            .iter()
            .flatten()
            .flat_map(|argument| argument.split(|c: char| !c.is_alphanumeric()));
        words.map(str::to_lowercase).any(|word| {
            word.starts_with("ssh")
                || word.ends_with("ssh")
                || ["mosh", "plink", "slogin", "dbclient"].contains(&&*word)
        })
    }
}

/// A profile as it stands in the file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProfileTable {
    #[serde(deserialize_with = "some_command")]
    pub command: Option<Vec<String>>,
    pub cwd: Option<String>,
    #[serde(deserialize_with = "environment")]
    pub env: BTreeMap<String, String>,
    pub allow_agents: Option<bool>,
    pub ssh: Option<Destination>,
    pub port: Option<NonZeroU16>,
    pub identity_file: Option<String>,
    pub ssh_options: Vec<String>,
    pub shell_integration: Option<bool>,
    pub panes: Vec<ProfileTable>,
    pub split: Option<Split>,
    pub size: Option<NonZeroU16>,
    pub name: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Destination(String);

impl TryFrom<String> for Destination {
    type Error = String;

    /// Only plain characters pass, since `ssh` may put the user and host into a `ProxyCommand`.
    fn try_from(text: String) -> Result<Self, String> {
        let name = text.trim();
        let plain = name.chars().all(|c| c.is_alphanumeric() || "._-@:/[]%+".contains(c));
        let parts_are_names = name
            .trim_start_matches("ssh://")
            .split('@')
            .all(|p| !p.is_empty() && !p.starts_with('-'));
        if plain && parts_are_names {
            Ok(Self(name.into()))
        } else {
            Err(format!(
                "{text:?} is not a host; write \"host\" or \"user@host\", and put options in `ssh_options`"
            ))
        }
    }
}

impl TryFrom<ProfileTable> for Profile {
    type Error = String;

    fn try_from(table: ProfileTable) -> Result<Self, String> {
        if table.size.is_some() || table.name.is_some() {
            return Err("`size` and `name` are for one of the `panes`".into());
        }
        if !table.panes.is_empty() {
            return Ok(Self { panes: Some(Panes::of(table)?), ..Self::default() });
        }
        if table.split.is_some() {
            return Err("`split` needs `panes`".into());
        }
        let ProfileTable {
            command,
            cwd,
            env,
            allow_agents,
            ssh,
            port,
            identity_file,
            ssh_options,
            shell_integration,
            ..
        } = table;
        let allow_agents = allow_agents.unwrap_or_default();
        let Some(Destination(destination)) = ssh else {
            if port.is_some()
                || identity_file.is_some()
                || !ssh_options.is_empty()
                || shell_integration == Some(false)
            {
                return Err(
                    "`port`, `identity_file`, `ssh_options` and `shell_integration` need `ssh = \"user@host\"`".into()
                );
            }
            return Ok(Self {
                cwd: cwd.as_deref().map(expand_home),
                env,
                allow_agents,
                panes: None,
                argv: command,
                before_login: None,
                remote: None,
            });
        };
        let mut ssh_arguments = Vec::new();
        if let Some(port) = port {
            ssh_arguments.extend(["-p".into(), port.to_string()]);
        }
        if let Some(file) = identity_file {
            ssh_arguments.extend(["-i".into(), expand_home(&file).to_string_lossy().into()]);
        }
        for option in ssh_options {
            ssh_arguments.extend(["-o".into(), option]);
        }
        ssh_arguments.extend(["--".into(), destination]);
        let mut argv = vec!["ssh".to_owned(), "-t".to_owned()];
        argv.extend_from_slice(&ssh_arguments);
        let setup = remote_setup(cwd.as_deref(), &env);
        if let Some(command) = &command {
            let words: Vec<_> = command.iter().map(|word| shell_quoted(word)).collect();
            argv.push(format!("{setup} {}", words.join(" ")));
        } else if cwd.is_some() || !env.is_empty() {
            argv.push(format!("{setup} \"$SHELL\" -l"));
        }
        let is_integrated = command.is_none() && shell_integration != Some(false);
        let before_login = is_integrated.then_some(setup);
        let remote = Some(Remote { ssh_arguments, command, cwd, env });
        Ok(Self {
            cwd: None,
            env: BTreeMap::new(),
            allow_agents,
            panes: None,
            argv: Some(argv),
            before_login,
            remote,
        })
    }
}

/// The line for the remote shell to run, up to the program's name.
fn remote_setup(cwd: Option<&str>, env: &BTreeMap<String, String>) -> String {
    let mut words = Vec::new();
    if let Some(cwd) = cwd {
        // A login starts at home, so a path below `~` is a relative one.
        let relative = below_home(cwd).unwrap_or(cwd);
        let prefix = if relative.starts_with('/') { "" } else { "./" };
        words.push(format!("cd {} &&", shell_quoted(&format!("{prefix}{relative}"))));
    }
    words.push("exec env".into());
    words.extend(env.iter().map(|(name, value)| shell_quoted(&format!("{name}={value}"))));
    words.join(" ")
}

/// What follows `~/` in a path that starts at the home directory.
fn below_home(path: &str) -> Option<&str> {
    path.strip_prefix('~')
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
        .map(|rest| rest.trim_start_matches('/'))
}

pub(crate) fn expand_home(path: &str) -> PathBuf {
    match (below_home(path), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Profile, String> {
        toml_edit::de::from_str(text).map_err(|error| error.to_string())
    }

    #[test]
    fn an_ssh_profile_ends_the_options_before_the_host() {
        let profile =
            parse("ssh = 'me@box'\nport = 2222\nidentity_file = '/k'\nssh_options = ['A=b c']")
                .unwrap();
        assert_eq!(
            profile.argv().unwrap(),
            ["ssh", "-t", "-p", "2222", "-i", "/k", "-o", "A=b c", "--", "me@box"]
        );
        assert!(profile.is_ssh() && !profile.allow_agents);
    }

    #[test]
    fn a_host_cannot_be_an_option_or_shell_code() {
        for host in ["-v", "me@-v", "ssh://-v", "box -v", "a;b", "`a`", "$(a)", "", "me@"] {
            assert!(
                parse(&format!("ssh = '{host}'")).unwrap_err().contains("not a host"),
                "{host}"
            );
        }
        assert!(parse("port = 22").unwrap_err().contains("need `ssh"));
    }

    #[test]
    fn a_command_that_names_ssh_counts_as_ssh() {
        for command in [
            "'/usr/bin/ssh'",
            "['sh', '-c', 'cd;ssh a']",
            "['env', 'SSH.EXE']",
            "'mosh'",
            "'autossh'",
        ] {
            assert!(parse(&format!("command = {command}")).unwrap().is_ssh(), "{command}");
        }
        assert!(
            !parse("command = ['bash', '-l']").unwrap().is_ssh() && !parse("").unwrap().is_ssh()
        );
    }

    #[test]
    fn a_local_directory_may_start_at_home() {
        assert_eq!(
            parse("cwd = '~/a b'").unwrap().cwd,
            std::env::home_dir().map(|home| home.join("a b"))
        );
        assert_eq!(parse("cwd = '~a'").unwrap().cwd, Some("~a".into()));
    }

    #[cfg(unix)]
    #[test]
    fn the_remote_shell_gets_every_word_unchanged() {
        let text = r#"
            ssh = 'box'
            cwd = '/'
            env = { A = "$x'\\" }
            command = ['sh', '-c', 'printf "%s|" "$PWD" "$A" "$0"', "a b;'`c`\\"]
        "#;
        let line = parse(text).unwrap().argv().unwrap().pop().unwrap();
        let output = std::process::Command::new("sh").args(["-c", &line]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), r"/|$x'\|a b;'`c`\|");
    }
}
