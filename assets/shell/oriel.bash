# Oriel's integration for bash, which reads this file in place of its own start-up files.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations.
# shellcheck shell=bash disable=SC1090,SC1091,SC2016

__oriel_key=$ORIEL_SHELL_KEY
__oriel_flags=$ORIEL_SHELL_FLAGS
__oriel_rc=${ORIEL_SHELL_RC-~/.bashrc}
unset ORIEL_SHELL_KEY ORIEL_SHELL_FLAGS ORIEL_SHELL_RC

case $__oriel_flags in
*bare*)
    PROMPT_COMMAND=$ORIEL_SHELL_HOOK
    export -n PROMPT_COMMAND
    unset ORIEL_SHELL_HOOK
    ;;
*login*)
    [[ -r /etc/profile ]] && . /etc/profile
    for __oriel_rc in ~/.bash_profile ~/.bash_login ~/.profile; do
        [[ -r $__oriel_rc ]] && { . "$__oriel_rc"; break; }
    done
    ;;
*) [[ -r $__oriel_rc ]] && . "$__oriel_rc" ;;
esac

if [[ $__oriel_flags == *agent* ]]; then
    # An agent means `!` literally, and its commands stay out of the person's history.
    set +H
    unset HISTFILE
    # Readline writes over output that did not end its line, so ask for a fresh one.
    __oriel_fresh=$'\e]133;L\a'
fi
unset __oriel_flags __oriel_rc

# The redirections keep the hooks out of what `set -x` shows.
__oriel_first='{ __oriel_end; } 2>/dev/null'
__oriel_last='{ __oriel_prompt; } 2>/dev/null'

# Runs before the user's hooks, so that what they print is not taken for the command's output.
__oriel_end() {
    local status=$?
    builtin printf '\e]133;D;%s;oriel=%s\a%s' "$status" "$__oriel_key" "${__oriel_fresh-}"
    return "$status"
}

# Runs after them, because they may have rebuilt the prompt or replaced the first hook.
__oriel_prompt() {
    local status=$? key=$__oriel_key
    builtin shopt -q promptvars && key='${__oriel_key-}'
    local start='\[\e]133;A;oriel='$key'\a\]' input='\[\e]133;B;oriel='$key'\a\]'
    local output='\e]133;C;oriel='$key'\a'
    if [[ ${PROMPT_COMMAND[*]} != *__oriel_end* ]]; then
        builtin printf '\e]133;D;%s;oriel=%s\a' "$status" "$__oriel_key"
        PROMPT_COMMAND[0]=$__oriel_first$'\n'${PROMPT_COMMAND[0]}
    fi
    PS1=${PS1//"$start"/}
    PS1=$start${PS1//"$input"/}$input
    PS0=${PS0-}
    PS0=${PS0//"$output"/}$output
    # At the first prompt we run after bash-preexec, which would then miss the first command.
    builtin declare -F __bp_interactive_mode >/dev/null && __bp_interactive_mode force
    return "$status"
}

# PS0 came with bash 4.4. From 5.1 each element of PROMPT_COMMAND is run, so a hook in an element of
# its own survives an assignment to the variable.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    PROMPT_COMMAND[0]=$__oriel_first$'\n'${PROMPT_COMMAND[0]-}
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
        PROMPT_COMMAND+=("$__oriel_last")
    else
        PROMPT_COMMAND[0]+=$'\n'$__oriel_last
    fi
fi
