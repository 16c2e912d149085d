# Oriel's integration for zsh, which finds this file as .zshenv and then reads the user's own files.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations, and the
# serial numbers the prompts. Everything is defined before the user's files can add aliases.
# The redirection within each hook hides it from `set -x` and from what traps print.

typeset -g __oriel_key=$ORIEL_SHELL_KEY __oriel_flags=$ORIEL_SHELL_FLAGS
typeset -g __oriel_before= __oriel_after= __oriel_eol= __oriel_pwd= __oriel_cwd=';cwd_url=' __oriel_encoded=
typeset -gi __oriel_serial=0 __oriel_pasted=0
# A scheduled command runs before the next prompt, and no assignment can remove it as it can a hook.
# It resets pipestatus, so it is cancelled if the hooks do run.
typeset -g __oriel_resume='{ __oriel_start && :; } >/dev/null 2>&1'
if (( ${+ORIEL_SHELL_RC} )); then
    ZDOTDIR=$ORIEL_SHELL_RC
elif [[ $__oriel_flags != *adopted* ]]; then
    unset ZDOTDIR
fi
unset ORIEL_SHELL_KEY ORIEL_SHELL_FLAGS ORIEL_SHELL_RC

__oriel_mark() {
    builtin printf '\e]133;%s;oriel=%s;n=%s%s\a' $1 $__oriel_key $__oriel_serial "$2" >/dev/tty
}

# Percent-encodes $1, with the bytes in the range $2 as well as those that cannot stand in a mark.
__oriel_encode() {
    builtin setopt local_options extended_glob no_multibyte
    local MATCH MBEGIN MEND unsafe=$'[%;\0-\x1f\x7f'$2']' c1=$'\xc2[\x80-\x9f]'
    __oriel_encoded=${1//(#m)$~unsafe/%${(l:2::0:)$(( [##16] #MATCH ))}}
    __oriel_encoded=${__oriel_encoded//(#m)$~c1/%C2%$(( [##16] ##${MATCH[2]} ))}
}

# A command may have moved the directory, or set the variable. Then the marks name none.
__oriel_encode_pwd() {
    local directory=$PWD
    [[ $directory == /* && $directory -ef . ]] || directory=
    if [[ $directory != $__oriel_pwd ]]; then
        __oriel_encode "$directory" $'\x80-\xff'
        __oriel_pwd=$directory __oriel_cwd=";cwd_url=$__oriel_encoded"
    fi
}

# Gives commands and hooks the user's own PS1, to read, extend or export.
__oriel_unmark() {
    if [[ -n $__oriel_after && $PS1 == *($__oriel_before|$__oriel_after)* && ${(t)PS1} != *readonly* ]]; then
        PS1=${${PS1//$__oriel_before}//$__oriel_after}
    fi
}

# Runs before the user's hooks, so that what they print is not taken for the command's output.
__oriel_end() { {
    local code=${1-$?}
    builtin emulate -L zsh
    # A command may call the hooks itself, and has not ended then.
    if [[ $ZSH_EVAL_CONTEXT == toplevel* ]]; then return; fi
    __oriel_encode_pwd
    __oriel_mark "D;$code" ";job=$!$__oriel_cwd"
    # A program that failed may have left the terminal raw, and Ctrl+C dead.
    if (( code )) && [[ $(builtin command stty -a </dev/tty) == *-(isig|icanon|opost|echo )* ]]; then
        builtin command stty isig icanon iexten echo icrnl opost onlcr tab0 </dev/tty || :
    fi
    if [[ $functions[precmd] != *__oriel_end* ]]; then builtin unset 'functions[__oriel_own_precmd]'; fi
    __oriel_unmark
} &>/dev/null }

# Runs after them, because they may rebuild the prompt.
__oriel_prompt() { {
    local percent=0 eol_mark=0
    if [[ -o prompt_percent ]]; then percent=1; fi
    if [[ -o prompt_sp && -o prompt_cr ]]; then eol_mark=1; fi
    builtin emulate -L zsh
    if [[ $ZSH_EVAL_CONTEXT == toplevel* ]]; then return; fi
    __oriel_unmark
    __oriel_serial+=1
    local pending=${zsh_scheduled_events[(I)*$__oriel_resume]}
    if (( pending )); then builtin sched -$pending; fi
    __oriel_encode_pwd
    local facts=$__oriel_cwd
    # Without its line editor, zsh takes no paste.
    if [[ ! -o zle ]]; then facts+=';splits_pastes=1'; fi
    __oriel_mark A "$facts"
    # In PS1 the marks come again whenever the prompt is redrawn.
    local signed="oriel=$__oriel_key;n=$__oriel_serial"
    __oriel_before=$'%{\e]133;A;'$signed$'\a%}' __oriel_after=$'%{\e]133;B;'$signed$';redraw=all\a%}'
    if (( percent )) && [[ ${(t)PS1} != *readonly* ]]; then PS1=$__oriel_before$PS1$__oriel_after; fi
    # zsh prints PROMPT_EOL_MARK before any hook runs, so the output must end ahead of it. A command
    # can print it too, so that end is only tentative. The conditional keeps the variable's own
    # text from being a mark.
    if [[ ${(t)PROMPT_EOL_MARK} != *readonly* ]]; then
        local own=${${PROMPT_EOL_MARK-%B%S%#%s%b}//$__oriel_eol}
        __oriel_eol=$'%{%(?.\e.\e)]133;D;%?;'$signed$';tentative=1\a%}'
        builtin typeset -g +x PROMPT_EOL_MARK=$__oriel_eol$own
    fi
    # Without that mark the function called precmd would print first, so it trades places with ours.
    if (( ! eol_mark && $+functions[precmd] )) && [[ $functions[precmd] != *__oriel_end* ]]; then
        functions[__oriel_own_precmd]=$functions[precmd]
        functions[precmd]=__oriel_end
    fi
    __oriel_arrange
} &>/dev/null }

# Marks the prompt's end where PS1 could not.
__oriel_input() { {
    builtin emulate -L zsh
    if [[ $CONTEXT != start ]]; then return; fi
    # An error in a hook of the user's keeps zsh from running the rest.
    if (( ${zsh_scheduled_events[(I)*$__oriel_resume]} )); then
        __oriel_mark D
        __oriel_prompt
    fi
    __oriel_mark B ';redraw=all'
} &>/dev/null }

__oriel_output() { {
    builtin emulate -L zsh
    local redirected=';redirected=1'
    if [[ -t 3 && -t 4 ]]; then redirected=; fi
    __oriel_unmark
    builtin sched +0 $__oriel_resume
    __oriel_encoded=${1[1,2000]}
    if [[ $__oriel_encoded == *[%\;[:cntrl:]]* ]]; then __oriel_encode $__oriel_encoded; fi
    __oriel_mark C "$redirected${1:+;cmdline_url=$__oriel_encoded}"
} 3>&2 4>&1 &>/dev/null }

# Takes an agent's command, which a plugin's widgets might change, as url-quote-magic does. Text that
# zsh has put in the line, as after `print -z`, comes back at the next prompt.
__oriel_paste() { {
    builtin emulate -L zsh
    local text
    builtin zle .bracketed-paste text
    # A command may come in several pastes.
    if [[ -n $BUFFER ]] && (( __oriel_pasted != __oriel_serial )); then builtin zle .push-line; fi
    __oriel_pasted=$__oriel_serial
    LBUFFER+=${text#$'\e[200~'}
} &>/dev/null }

# Status 2 keeps a line out of the history file. `&&` keeps `set -e` and ERR traps away.
__oriel_unsaved() { {
    () { return 2 } && :
} &>/dev/null }

# Keeps our hooks first and last among whatever the user's files and plugins have added.
__oriel_arrange() {
    builtin typeset -ga precmd_functions preexec_functions zshaddhistory_functions
    precmd_functions=(__oriel_end ${functions[__oriel_own_precmd]:+__oriel_own_precmd} ${precmd_functions:#__oriel_*} __oriel_prompt)
    preexec_functions=(${preexec_functions:#__oriel_*} __oriel_output)
    if [[ $__oriel_flags == *agent* ]]; then
        # An agent's commands stay out of the person's history, even if a file that names it is read again.
        zshaddhistory_functions=(__oriel_unsaved ${zshaddhistory_functions:#__oriel_*})
        if [[ ${(t)HISTFILE} != *readonly* ]]; then builtin unset HISTFILE; fi
    fi
    local keymap
    builtin zle -N __oriel_paste
    for keymap in main emacs viins vicmd; do builtin bindkey -M $keymap '\e^^' __oriel_paste || :; done
    # Hook again only if the widget is gone or plainly redefined: a plugin's wrapper may still call ours.
    if [[ ${widgets[zle-line-init]:-user:zle-line-init} == user:zle-line-init ]]; then
        add-zle-hook-widget line-init __oriel_input
    fi
}

# Runs at the first prompt, after the user's files, and after a command that removed our hooks.
__oriel_start() {
    local code=$?
    # `vared` in a start-up file runs scheduled commands too, and its question is no prompt.
    if [[ $ZSH_EVAL_CONTEXT == file* ]] && (( ! __oriel_serial )); then
        precmd_functions+=(__oriel_start)
        return $code
    fi
    if (( __oriel_serial )); then
        __oriel_end $code
    else
        # An agent means `!` and `#` as a script does.
        if [[ $__oriel_flags == *agent* ]]; then
            builtin setopt no_bang_hist interactive_comments no_correct no_correct_all
        fi
        () {
            builtin emulate -L zsh
            builtin zmodload zsh/zle
            # So that the widgets it defines keep zsh's own options, whatever the user sets.
            builtin emulate zsh -c 'builtin autoload -Uz add-zle-hook-widget'
            add-zle-hook-widget line-init __oriel_input
        }
    fi
    __oriel_prompt
    # After an error in a hook, the prompt is drawn already.
    if builtin zle; then __oriel_mark B ';redraw=all'; fi
    return $code
}

sched +0 $__oriel_resume
if [[ $__oriel_flags == *bare* ]]; then
    unsetopt rcs
elif [[ $__oriel_flags != *adopted* && -r ${ZDOTDIR:-$HOME}/.zshenv ]]; then
    source ${ZDOTDIR:-$HOME}/.zshenv
fi
