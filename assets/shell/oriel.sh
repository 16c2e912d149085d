# Oriel's integration for dash, busybox, a bash before 4.4 and any other shell that has no hooks.
# The prompt marks its own start and end, and the end of the command before it. An agent's command
# comes through __oriel_receive, which the loader has defined, so no line editor can change it.
# It names nothing in /dev, which a chroot may lack.
# shellcheck shell=sh disable=SC2016,SC2034,SC2154

__oriel_key=$ORIEL_SHELL_KEY __oriel_flags=$ORIEL_SHELL_FLAGS __oriel_serial=0
unset ORIEL_SHELL_KEY ORIEL_SHELL_FLAGS

# A prompt cannot encode the directory, so the marks name none that matches __oriel_unnamed. That is one
# with characters that would not arrive, or any if a command has moved it or set the variable.
__oriel_check_directory() {
    __oriel_unnamed='*'
    # shellcheck disable=SC3013
    if [ "${PWD-}" -ef . ]; then __oriel_unnamed='*[[:cntrl:]\\]*'; fi
}

__oriel_choose_marks() {
    __oriel_open='' __oriel_close='' __oriel_new_line=''
    # The shells with a `help` are those with a line editor, which must be told what takes no room.
    if [ "$(command -v help)" = help ]; then __oriel_open='${__oriel_open:+\[}' __oriel_close='${__oriel_open:+\]}'; fi
    case $__oriel_flags in *agent*) __oriel_new_line='\033]133;L\007' ;; esac
    # The key is left to the prompt to expand, so a child that inherits PS1 cannot sign with it.
    __oriel_before=$(printf '%s\033]133;D;$((__oriel_status=$?));%s;job=${__oriel_job-};%s\007%b\033]133;A;%s\007%s' "$__oriel_open" \
        'oriel=${__oriel_key-};n=${__oriel_serial-}' 'cwd=${PWD%%${__oriel_unnamed-*}}' "$__oriel_new_line" \
        'oriel=${__oriel_key-};n=$((__oriel_serial+=1))' "$__oriel_close")
    __oriel_after=$(printf '%s\033]133;B;%s\007%s' "$__oriel_open" \
        'oriel=${__oriel_key-};n=${__oriel_serial-}' "$__oriel_close")
}

# Puts the marks around PS1, wherever a command may have moved them.
__oriel_mark_prompt() {
    for __oriel_mark in "$__oriel_before" "$__oriel_after"; do
        case ${PS1-} in *"$__oriel_mark"*) PS1=${PS1%%"$__oriel_mark"*}${PS1#*"$__oriel_mark"} ;; esac
    done
    PS1=$__oriel_before${PS1-}$__oriel_after
}

# In bash a theme's hook may make PS1 anew for each prompt, so ours must run after it.
__oriel_follow_hooks() {
    __oriel_hook='{ __oriel_mark_prompt; } 2>&-'
    case ${BASH_VERSION:+${PROMPT_COMMAND-}} in
    '' | *"$__oriel_hook") ;;
    *) eval 'PROMPT_COMMAND="$PROMPT_COMMAND
$__oriel_hook"' ;;
    esac
}

# An old bash goes on with the next line of an `eval` after a syntax error, and after Ctrl+C unless in a loop.
__oriel_join_lines() {
    case ${BASH_VERSION:+$__oriel_text} in *'
'*)
        __oriel_given=$__oriel_text
        __oriel_text=$(printf 'for _ in 1; do %s\n\ndone' "$__oriel_given")
        "$BASH" -O extglob -nc "$__oriel_text" && return
        __oriel_text=$__oriel_given
        # What runs then is this check, which names the error.
        "$BASH" -O extglob -nc "$__oriel_given" || [ $? != 2 ] || __oriel_text='"$BASH" -O extglob -nc "$__oriel_given"'
        ;;
    esac
}

# The empty line keeps a backslash at the command's end from reaching ours.
__oriel_keep_end() {
    __oriel_text=$__oriel_text'
''
{ __oriel_kept=$? __oriel_word=${_-}; } 2>&-'
}

# Reads an agent's command into __oriel_text, and leaves $? as it was at the prompt.
__oriel_begin() {
    __oriel_receive
    __oriel_forget
    __oriel_join_lines
    __oriel_kept='' __oriel_word=''
    # The `eval` would replace $_. Under `set -e` it would also end the shell if it failed, even where the
    # line alone would not. But a last line of ours must not complete the command.
    case "$-;$__oriel_text" in
    *e*\;"$__oriel_text" | *'set -'*) __oriel_keep_end ;;
    *'&&' | *'|' | *\\ | *'<<'*) ;;
    *) __oriel_keep_end ;;
    esac
    __oriel_terminal=3 __oriel_facts=''
    [ -t 1 ] || __oriel_facts=';redirected=1'
    [ -t 3 ] || __oriel_facts=';redirected=1' __oriel_terminal=1
    printf '\033]133;S;%s;ready\007\033]133;C;oriel=%s;n=%s%s\007' \
        "$__oriel_key" "$__oriel_key" "$__oriel_serial" "$__oriel_facts" >&"$__oriel_terminal"
    return "$__oriel_status"
}

__oriel_finish() {
    __oriel_status=${__oriel_kept:-$?}
    __oriel_check_directory
    __oriel_mark_prompt
    __oriel_follow_hooks
    # Under `set -u`, an old bash fails at any mention of an unset $!.
    case $- in *u*) __oriel_job=$(set +u && echo "$!") ;; *) __oriel_job=$! ;; esac
    # A program that failed may have left the terminal raw, and a reply of it unread.
    # After a fatal signal, bash has put back the settings by itself.
    [ "$__oriel_status" = 0 ] || case "$__oriel_status;$(command stty -a)" in
    13[1-9]\;* | 143\;* | *-isig* | *-icanon* | *-opost* | *'-echo '*)
        command stty -icanon min 0 time 0 && __oriel_line=$(command cat)
        command stty min 1 isig icanon iexten echo icrnl opost onlcr tab0
        ;;
    esac
    # What bash's hooks print comes before the prompt's own end mark, and is no output.
    if [ "${BASH_VERSION:+${PROMPT_COMMAND-}}" ]; then
        printf '\033]133;D;%s;oriel=%s;n=%s;tentative=1\007' "$__oriel_status" "$__oriel_key" "$__oriel_serial" >&3
    fi
    return "$__oriel_status"
}

__oriel_check_directory
__oriel_choose_marks
__oriel_mark_prompt
__oriel_follow_hooks
case $__oriel_flags in *agent*) unset HISTFILE ;; esac
