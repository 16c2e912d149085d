//! The command lines of the coding agents whose hooks we know, and how to resume with their flags.

use std::path::{Path, PathBuf};

use oriel_pty::Program;

use super::ResumeCommand;
use crate::programs::program_name;

/// What a client's words mean. Each list is of words with spaces between them. A flag that is in none
/// is kept and taken to have no value: if it has one, the client complains, where a prompt that was
/// mistaken for a value would be sent again.
struct Syntax {
    program: &'static str,
    /// What precedes a conversation's id to resume it.
    resume: &'static str,
    /// The subcommand with which it serves the conversations of several terminals.
    daemon: Option<&'static str>,
    /// Flags and subcommands with which it has no conversation of its own on this terminal.
    not_interactive: &'static str,
    /// Flags that choose or create the conversation, or are part of its first prompt.
    dropped: &'static str,
    /// Flags that name the directory to work in.
    directory: &'static str,
    one_value: &'static str,
    optional_value: &'static str,
    many_values: &'static str,
}

const CLIENTS: [Syntax; 2] = [
    Syntax {
        program: "claude",
        resume: "--resume",
        daemon: None,
        not_interactive: "-p --print --bg --background --cloud --no-session-persistence mcp",
        dropped: "-c --continue -r --resume --session-id --fork-session --from-pr --teleport \
                  -w --worktree --tmux --file",
        directory: "",
        one_value: "--agent --agents --append-system-prompt --append-system-prompt-file \
                    --autocompact --debug-file --effort --fallback-model --max-budget-usd --model \
                    -n --name --permission-mode --permission-prompts --plugin-dir --plugin-url \
                    --remote-control-session-name-prefix --session-id --setting-sources --settings \
                    --system-prompt --system-prompt-file --system-prompt-snapshot --teammate-mode",
        optional_value: "-d --debug -r --resume --from-pr --teleport -w --worktree \
                         --prompt-suggestions --remote-control",
        many_values: "--add-dir --allowedTools --allowed-tools --betas --disallowedTools \
                      --disallowed-tools --file --mcp-config --tools",
    },
    Syntax {
        program: "codex",
        resume: "resume",
        daemon: Some("app-server"),
        not_interactive: "exec e review app-server exec-server --remote --cloud",
        dropped: "--last --all --include-non-interactive --worktree -i --image",
        directory: "-C --cd",
        one_value: "-c --config --enable --disable -m --model --local-provider -p --profile \
                    -s --sandbox -C --cd --add-dir -a --ask-for-approval",
        optional_value: "",
        many_values: "-i --image",
    },
];

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// A process of one of those clients.
pub struct ClientProcess {
    syntax: &'static Syntax,
    /// The process.
    pub process: Program,
    /// Where its own words begin: 1 if an interpreter runs it.
    first_word: usize,
}

impl ClientProcess {
    /// The process, if it runs the client whose program is named `client`.
    pub fn new(client: &str, process: Program) -> Option<Self> {
        let syntax = CLIENTS.iter().find(|syntax| syntax.program == client)?;
        let names_client =
            |word: &String| program_name(word.as_ref()).trim_end_matches(".js") == client;
        let first_word = match &process.argv[..] {
            [program, ..] if names_client(program) => 0,
            [_, script, ..] if script.contains('/') && names_client(script) => 1,
            _ => return None,
        };
        Some(Self { syntax, process, first_word })
    }

    /// Its launcher if it has one, or else itself. A launcher passes on the same arguments, and is
    /// what the person ran.
    pub fn launcher(self) -> Self {
        let parent = oriel_pty::program(self.process.parent);
        let parent = parent.and_then(|parent| Self::new(self.syntax.program, parent));
        parent.filter(|parent| parent.arguments() == self.arguments()).unwrap_or(self)
    }

    /// Whether it serves several terminals, so that its ancestors say nothing of a conversation's.
    pub fn is_daemon(&self) -> bool {
        self.syntax.daemon.is_some_and(|daemon| self.arguments().iter().any(|word| word == daemon))
    }

    /// Whether it has a conversation on its terminal.
    pub fn is_interactive(&self) -> bool {
        self.kept_flags().is_some()
    }

    /// The directory that it was told to work in.
    pub fn directory(&self) -> PathBuf {
        let mut pairs = self.arguments().windows(2);
        let named = pairs.find(|pair| lists(self.syntax.directory, &pair[0]));
        self.process.cwd.join(named.map_or("", |pair| &pair[1]))
    }

    /// The command that resumes conversation `id` as this process was started, if one can be offered.
    pub fn resume_command(&self, id: &str) -> Option<ResumeCommand> {
        let is_id = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if !id.starts_with(char::is_alphanumeric) || !id.chars().all(is_id) {
            return None;
        }
        let mut program = self.process.argv[self.first_word].clone();
        if program.contains('/') && Path::new(&program).is_relative() {
            program = self.process.cwd.join(program).to_str()?.to_owned();
        }
        let mut argv = vec![program, self.syntax.resume.into(), id.into()];
        argv.extend(self.kept_flags()?);
        let command = ResumeCommand::new(argv, Some(self.process.cwd.to_str()?.into()));
        command.is_valid().then_some(command)
    }

    fn arguments(&self) -> &[String] {
        &self.process.argv[self.first_word + 1..]
    }

    /// Its flags with their values, without the first prompt. `None` if it is not interactive.
    fn kept_flags(&self) -> Option<Vec<String>> {
        let syntax = self.syntax;
        let mut kept = Vec::new();
        let mut words = self.arguments().iter().take_while(|word| *word != "--").peekable();
        while let Some(word) = words.next() {
            let name = word.split('=').next().unwrap_or(word);
            if lists(syntax.not_interactive, name) {
                return None;
            }
            if !word.starts_with('-') {
                continue;
            }
            let mut flag = vec![word];
            let mut next_value = || words.next_if(|next| !next.starts_with('-'));
            if lists(syntax.many_values, word) {
                flag.extend(std::iter::from_fn(next_value));
            } else if lists(syntax.optional_value, word) {
                flag.extend(next_value());
            } else if lists(syntax.one_value, word) {
                flag.extend(words.next());
            }
            if !lists(syntax.dropped, name) {
                kept.extend(flag.into_iter().cloned());
            }
        }
        Some(kept)
    }
}

/// The id of the conversation that a command resumes, if it has the form that we give such commands.
pub(super) fn conversation_in(argv: &[String]) -> Option<&str> {
    let [_, resume, id, ..] = argv else { return None };
    CLIENTS.iter().any(|syntax| syntax.resume == resume).then_some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resumed(client: &str, line: &str, id: &str) -> Option<String> {
        let argv = line.split(' ').map(String::from).collect();
        let process = Program { pid: 2, parent: 1, session: 1, argv, cwd: "/work".into() };
        Some(ClientProcess::new(client, process)?.resume_command(id)?.argv.join(" "))
    }

    #[cfg(unix)]
    #[test]
    fn flags_are_kept_and_the_old_conversation_and_prompt_are_not() {
        for (client, line, expected) in [
            ("claude", "claude --verbose fix-it", "claude --resume 7 --verbose"),
            ("claude", "claude -r 6 --fork-session --model=opus", "claude --resume 7 --model=opus"),
            ("claude", "claude --add-dir a b -c -w -n -p", "claude --resume 7 --add-dir a b -n -p"),
            ("claude", "bin/claude --resume=6 -- --model", "/work/bin/claude --resume 7"),
            ("codex", "node /bin/codex -p fast fix-it", "/bin/codex resume 7 -p fast"),
            ("codex", "codex -c a=b resume --last -i a b -mo3", "codex resume 7 -c a=b -mo3"),
        ] {
            assert_eq!(resumed(client, line, "7").as_deref(), Some(expected));
        }
    }

    #[test]
    fn nothing_is_offered_for_a_one_shot_run_another_program_or_a_strange_id() {
        for (client, line, id) in [
            ("claude", "claude --model opus -p fix-it", "7"),
            ("codex", "codex -m o3 exec fix-it", "7"),
            ("claude", "man claude", "7"),
            ("claude", "claude", "--help"),
            ("claude", "claude", "7;reboot"),
        ] {
            assert_eq!(resumed(client, line, id), None, "{line}");
        }
    }
}
