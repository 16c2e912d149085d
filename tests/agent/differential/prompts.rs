//! Prompts as themes make them: coloured, of several lines, with a right side, slow, or noisy.

use fastrand::Rng;
use oriel_test_support::Instance;

const BASH: &[&str] = &[
    "",
    r"PS1='\[\e[32m\]\u at a rather long host name\[\e[0m\] \w\n\[\e[1m\]❯\[\e[0m\] '",
    r#"PROMPT_COMMAND='sleep 0.01; echo hook; PS1="[$RANDOM] \$ "'"#,
    r"PS1='$(sleep 0.01; echo slow)\n' PS0='starting\n'; set -o vi",
];

const ZSH: &[&str] = &[
    "",
    r"PS1=$'%F{green}%n at a rather long host name%f %~\n%B❯%b ' RPROMPT='%? %*'",
    r#"precmd() { sleep 0.01; echo hook; PS1="[$RANDOM] %# " }; preexec() { echo starting }"#,
    r"setopt prompt_subst transient_rprompt; PS1='$(sleep 0.01; echo slow) ' RPROMPT=right; bindkey -v",
];

const FISH: &[&str] = &[
    "",
    "function fish_prompt; set_color green; echo a rather long first line $PWD; printf '❯ '; end
     function fish_right_prompt; echo $status; end",
    "function fish_prompt; sleep 0.01; printf '[%s] ' (random); end
     function hook --on-event fish_prompt; echo hook; end",
    "function fish_prompt; printf 'vi '; end; fish_vi_key_bindings",
];

pub fn write_theme(oriel: &Instance, shell: &str, random: &mut Rng) {
    let (file, themes) = match shell {
        "bash" => (".bashrc", BASH),
        "zsh" => (".zshrc", ZSH),
        "fish" => (".config/fish/config.fish", FISH),
        _ => return,
    };
    oriel.write(file, random.choice(themes).unwrap());
    // Without this folder, fish starts a long job that builds completions from the manual pages.
    oriel.write(".local/share/fish/generated_completions/none", "");
}
