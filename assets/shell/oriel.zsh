# Oriel's integration for zsh, which finds this file as .zshenv and then reads the user's own files.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations.

typeset -g __oriel_key=$ORIEL_SHELL_KEY __oriel_flags=$ORIEL_SHELL_FLAGS
if (( ${+ORIEL_SHELL_RC} )); then ZDOTDIR=$ORIEL_SHELL_RC; else unset ZDOTDIR; fi
unset ORIEL_SHELL_KEY ORIEL_SHELL_FLAGS ORIEL_SHELL_RC

__oriel_end() {
    builtin printf '\e]133;D;%s;oriel=%s\a' $? $__oriel_key >$TTY
}

__oriel_prompt() {
    builtin printf '\e]133;A;oriel=%s\a' $__oriel_key >$TTY
    local input=$'%{\e]133;B;oriel='$__oriel_key$'\a%}'
    [[ ! -o prompt_percent || $PS1 == *"$input" ]] || PS1=${PS1//"$input"/}$input
}

# The prompt's end is marked twice over: themes replace PS1 late, and plugins replace this hook.
__oriel_input() {
    [[ $CONTEXT == start ]] && builtin printf '\e]133;B;oriel=%s\a' $__oriel_key >$TTY
    return 0
}

__oriel_output() {
    builtin printf '\e]133;C;oriel=%s\a' $__oriel_key >$TTY
}

# Keeps our hooks first and last among whatever the user's files and plugins have added.
__oriel_arrange() {
    emulate -L zsh
    precmd_functions=(__oriel_end ${precmd_functions:#__oriel_*} __oriel_arrange __oriel_prompt)
    preexec_functions=(${preexec_functions:#__oriel_*} __oriel_output)
    # zsh prints this before any hook runs, so the command's output must end ahead of it.
    local end=$'%{\e]133;D;%?;oriel='$__oriel_key$'\a%}'
    [[ $PROMPT_EOL_MARK == $end* ]] || typeset -g PROMPT_EOL_MARK=$end${PROMPT_EOL_MARK-%B%S%#%s%b}
    # Hook again only if the widget was plainly redefined: a plugin's wrapper may still call ours.
    if [[ ${widgets[zle-line-init]-} == user:zle-line-init ]]; then
        add-zle-hook-widget line-init __oriel_input
    fi
}

# Runs at the first prompt, after the user's files.
__oriel_start() {
    if [[ $__oriel_flags == *agent* ]]; then
        # An agent means `!` and `#` as a script does, and its commands stay out of the person's history.
        setopt no_bang_hist interactive_comments no_correct no_correct_all
        unset HISTFILE
    fi
    unset __oriel_flags
    zmodload zsh/zle
    autoload -Uz add-zle-hook-widget
    add-zle-hook-widget line-init __oriel_input
    __oriel_arrange
    __oriel_prompt
}

if [[ $__oriel_flags == *bare* ]]; then
    unsetopt rcs
elif [[ -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then
    source ${ZDOTDIR:-$HOME}/.zshenv
fi
typeset -ga precmd_functions
precmd_functions+=(__oriel_start)
