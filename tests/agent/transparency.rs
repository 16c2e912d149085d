//! The same lines in a shell with integration and in one without must leave the same screen.

use oriel_test_support::{Instance, json, require, wait_for};

use crate::{assert_has, run, string, submit};

/// What every prompt ends in, and nothing else does.
const PROMPT_END: char = '»';

/// A start-up file, and lines to run after it with the exit code of each. Hooks print "hook".
type Scenario<'a> = (&'a str, &'a [(&'a str, i32)]);

struct Shell {
    oriel: Instance,
    session: String,
    /// The screen at the latest prompt.
    screen: String,
}

impl Shell {
    fn start(name: &str, start_up: &str, settings: &str) -> Self {
        let (file, prompt) = match name {
            "bash" => (".bashrc", "PS1='» '"),
            // An agent's zsh gets these options in any case.
            "zsh" => (".zshrc", "PS1='» '; setopt no_bang_hist interactive_comments"),
            _ => (".config/fish/config.fish", FISH_PROMPT),
        };
        let oriel = Instance::open_with(settings);
        oriel.write(file, format!("{prompt}\n{start_up}\n"));
        oriel.write("activate", ACTIVATE);
        let arguments = json!({ "command": [name], "cols": 160, "rows": 100 });
        let session = string(&oriel.call("spawn_session", arguments)["session"]).into();
        let mut shell = Self { oriel, session, screen: String::new() };
        shell.await_prompt();
        shell
    }

    fn await_prompt(&mut self) {
        self.screen = wait_for(&format!("a prompt after {:?}", self.screen), || {
            let screen = self.oriel.screen(&self.session);
            let has_grown = screen.lines().count() > self.screen.lines().count();
            (has_grown && screen.ends_with(PROMPT_END)).then_some(screen)
        });
    }
}

const FISH_PROMPT: &str =
    "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; printf '» '; end";

/// What a Python virtual environment does to the prompt of bash or zsh.
const ACTIVATE: &str = r#"saved=${PS1:-}; PS1="(env) ${PS1:-}"; export PS1
deactivate() { PS1=$saved; export PS1; }
"#;

/// A library that owns both ends of `PROMPT_COMMAND` and complains if it is displaced.
const LIKE_BASH_PREEXEC: &str = r#"__bp_interactive_mode() { :; }
__bp_precmd_invoke_cmd() {
    local code=$? hook
    for hook in "${precmd_functions[@]}"; do (exit $code); $hook; done
    [[ ${PROMPT_COMMAND[*]} == __bp_precmd*__bp_interactive_mode ]] || echo displaced
}
mine() { echo "hook $?"; PS1='new» '; }
precmd_functions=(mine)
PROMPT_COMMAND=$'__bp_precmd_invoke_cmd\n__bp_interactive_mode'"#;

fn compare(name: &str, scenarios: &[Scenario]) {
    if !require(name) {
        return;
    }
    for &(start_up, lines) in scenarios {
        let mut plain = Shell::start(name, start_up, "shell_integration = false");
        let mut integrated = Shell::start(name, start_up, "");
        for &(line, code) in lines {
            submit(&plain.oriel, &plain.session, line);
            plain.await_prompt();
            let result = run(&integrated.oriel, &integrated.session, line);
            assert_eq!(result["exit_code"], code, "{line:?} after {start_up:?}: {result:#}");
            assert_has(&result, json!({ "outcome": "finished" }));
            integrated.await_prompt();
            assert_eq!(integrated.screen, plain.screen, "after {start_up:?}");
            assert!(!string(&result["output"]).contains("hook"), "{line:?}: {result:#}");
        }
    }
}

/// Scenarios that read alike in bash and zsh.
const OPTIONS_AND_TRAPS: &[Scenario] = &[
    ("", &[("set -e", 0), ("[ -f nope ] && echo x", 1), ("! true", 1), ("echo $?", 0)]),
    ("set -eu\n[ -f nope ] && echo x", &[("echo $?", 0), ("false && true", 1), ("echo alive", 0)]),
    ("trap 'echo trapped $?' ERR", &[("false", 1), ("false && true", 1), ("(exit 3)", 3)]),
    ("", &[("set -x", 0), ("false", 1), ("cd /", 0), ("PS1='new» '", 0), ("set +x", 0)]),
    ("set -a", &[("cd /", 0), ("env | grep -c '_oriel\\|133;'", 1)]),
    ("", &[(": one two", 0), ("echo $_", 0), ("false", 1), ("echo $?", 0)]),
    ("IFS=';_0'", &[("false", 1), ("cd /", 0), ("PS1='new» '", 0), ("echo \"$IFS\"", 0)]),
    (
        "export() { echo no; }; unset() { echo no; }; alias local='echo no' printf='echo no'",
        &[("false", 1), ("cd /", 0), ("PS1='new» '", 0), ("(exit 4)", 4)],
    ),
    ("readonly PS1", &[("false", 1), ("echo again", 0)]),
    ("", &[("exec >file", 0), ("echo kept; false", 1), ("exec >/dev/tty", 0), ("cat -v file", 0)]),
    (
        "",
        &[
            (". ./activate", 0),
            ("env | grep -c '_oriel\\|133;'", 1),
            ("deactivate; false", 1),
            ("echo again", 0),
        ],
    ),
    ("", &[("mkdir 'a;%b $(c) é' && cd a*b*", 0), ("false", 1)]),
];

#[test]
fn bash_keeps_its_options_and_traps() {
    compare("bash", OPTIONS_AND_TRAPS);
    compare(
        "bash",
        &[
            ("set -ET", &[("trap 'echo trapped' ERR RETURN; false", 1), ("f() { :; }; f", 0)]),
            ("printf() { echo no; }; test() { echo no; }", &[("false", 1), ("cd /", 0)]),
            ("", &[("trap 'echo \"next: $BASH_COMMAND\"' DEBUG", 0), ("false", 1)]),
            ("", &[("[[ ab =~ (b) ]]", 0), ("cd /", 0), ("echo ${BASH_REMATCH[@]}", 0)]),
            ("", &[("(exit 3) | true", 0), ("echo ${PIPESTATUS[@]}", 0)]),
            ("shopt -s nocasematch extglob failglob", &[("false", 1), ("PS1='[a]*» '", 0)]),
            ("", &[("eval 'echo \"open'", 2), ("false", 1), ("(exit 4)", 4)]),
            ("set -o posix", &[("false", 1), ("PS1='new» '", 0), ("(exit 4)", 4)]),
            ("shopt -u promptvars; PS1='$HOME» '", &[("false", 1), ("(exit 4)", 4)]),
        ],
    );
}

#[test]
fn bash_keeps_its_prompts_and_hooks() {
    let hook = r#"PROMPT_COMMAND='echo "hook $? ${PIPESTATUS[*]} ${ran+$_}"'"#;
    let pipelines =
        [("ran=; true first", 0), ("(exit 3) | true", 0), ("! true x", 1), ("false y", 1)];
    // The usual way to run something before each command.
    let preexec = "trap '[[ $armed ]] && echo \"before $BASH_COMMAND\"; armed=' DEBUG
PROMPT_COMMAND='armed=1'";
    compare(
        "bash",
        &[
            (hook, &pipelines),
            (&format!("{hook}; PROMPT_COMMAND+=('echo \"hook two $?\"')"), &pipelines),
            ("PROMPT_COMMAND[1]='echo \"hook $? ${PIPESTATUS[*]}\"'", &pipelines),
            ("PROMPT_COMMAND='PS1=\"$?» \"'; PS0='hook\\n'", &pipelines),
            (hook, &[("unset PROMPT_COMMAND; false", 1), ("PS1='new» '", 0), ("(exit 4)", 4)]),
            (hook, &[("PROMPT_COMMAND=; false", 1), ("unset PS0", 0), ("(exit 4)", 4)]),
            ("", &[("PROMPT_COMMAND=\"true;$PROMPT_COMMAND\"; (exit 4)", 4), ("false", 1)]),
            (hook, &[("PROMPT_COMMAND=\"$PROMPT_COMMAND; echo hook two\"; false", 1), (":", 0)]),
            ("", &[("PROMPT_COMMAND+=('PS1=\"new» \"'); false", 1), ("(exit 4)", 4)]),
            ("readonly PROMPT_COMMAND=true", &[("false", 1), ("(exit 4)", 4)]),
            ("export PS0= PS1 PROMPT_COMMAND=true", &[("env | grep -c '_oriel\\|133;'", 1)]),
            ("", &[(". .bashrc; false", 1), (". .bashrc", 0), ("(exit 4)", 4)]),
            (LIKE_BASH_PREEXEC, &[("true first", 0), ("(exit 3) | false", 1)]),
            (preexec, &[("true one", 0), ("false two", 1)]),
        ],
    );
}

#[test]
fn zsh_keeps_its_options_and_traps() {
    compare("zsh", OPTIONS_AND_TRAPS);
    let lines = [("false", 1), ("cd /", 0), ("PS1='new» '", 0), ("(exit 4)", 4), ("setopt", 0)];
    for options in [
        "ksh_arrays sh_word_split no_unset",
        "warn_create_global warn_nested_var",
        "no_prompt_percent",
        "prompt_subst prompt_bang glob_subst rc_expand_param",
        "no_clobber no_multibyte extended_glob",
    ] {
        compare("zsh", &[(&format!("setopt {options}"), &lines)]);
    }
    compare(
        "zsh",
        &[
            ("emulate sh", &lines),
            ("", &[("set -v", 0), ("false", 1), ("set +v", 0)]),
            ("", &[("[[ ab =~ (b) ]]", 0), ("cd /", 0), ("echo $MATCH $match; echo '%;'", 0)]),
        ],
    );
}

#[test]
fn zsh_keeps_its_prompts_and_hooks() {
    let hook = r#"precmd() { echo "hook $? $pipestatus $_" }; preexec() { echo "hook before $1" }"#;
    let pipelines = [("true first", 0), ("(exit 3) | true", 0), ("! true x", 1), ("false y", 1)];
    compare(
        "zsh",
        &[
            (hook, &pipelines),
            (&format!("setopt no_prompt_sp; {hook}"), &pipelines),
            ("mine() { PS1=\"$?» \"; echo hook }; precmd_functions=(mine)", &pipelines),
            (hook, &[("precmd_functions=() preexec_functions=(); false", 1), ("(exit 4)", 4)]),
            ("", &[("zle -D zle-line-init 2>&-; unset precmd_functions", 0), ("false", 1)]),
            ("setopt no_prompt_sp", &[("precmd_functions=(); (exit 4)", 4), ("false", 1)]),
            ("", &[("export PS1", 0), ("echo \"[$PS1]\"; env | grep ^PS1 | wc -c; false", 1)]),
            ("PROMPT_EOL_MARK='<'", &[("printf text; false", 1), ("printf more", 0)]),
            ("", &[("for f in $precmd_functions; do $f; done; echo on; false", 1)]),
            (hook, &[(". ./.zshrc; false", 1), ("(exit 4)", 4)]),
        ],
    );
}

#[test]
fn fish_keeps_its_prompts_and_hooks() {
    let hooks = "function after --on-event fish_postexec; echo hook $status $pipestatus; end
function before --on-event fish_preexec; echo hook before $argv; end";
    let pipelines = [("false | true", 0), ("true | false", 1), ("echo $status $pipestatus", 0)];
    let activate = "functions -c fish_prompt old; function fish_prompt; printf '(env) '; old; end";
    compare(
        "fish",
        &[
            (hooks, &pipelines),
            ("function fish_prompt; printf '%s\\n\\n» ' \"$status $pipestatus\"; end", &pipelines),
            (hooks, &[("source .config/fish/config.fish; false", 1), ("true", 0), ("false", 1)]),
            ("", &[("function late --on-event fish_preexec; echo hook; end", 0), ("false", 1)]),
            ("", &[(activate, 0), ("functions -e fish_prompt; functions -c old fish_prompt", 0)]),
            ("", &[("functions fish_prompt | string match -v '#*'; fish_prompt | wc -c", 0)]),
            ("function math; echo no; end", &[("false", 1), ("cd /", 0)]),
            ("", &[("set fish_trace 1", 0), ("false", 1)]),
            ("", &[("env | grep -c '_oriel\\|133;'", 1)]),
        ],
    );
}
