# Oriel's integration for bash, which reads this file in place of its own start-up files.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations, and the
# serial numbers the prompts. Everything is defined before the user's files can add aliases.
# shellcheck shell=bash disable=SC1090,SC1091,SC2015,SC2016,SC2034,SC2059,SC2128,SC2178,SC2179

# These are arrays only because `set -a` exports no array.
declare -a __oriel_key=$ORIEL_SHELL_KEY __oriel_flags=$ORIEL_SHELL_FLAGS
declare -a __oriel_rc=${ORIEL_SHELL_RC-~/.bashrc} __oriel_own_hook=${ORIEL_SHELL_HOOK-}
declare -a __oriel_serial=1 __oriel_status=0 __oriel_codes __oriel_pwd='' __oriel_cwd=''
declare -a __oriel_before='' __oriel_after='' __oriel_output='' __oriel_restore=0 __oriel_if=([1]=1)
# 0 until this serial's prompt is marked, then 1 if PS1 marked it, or 2 if a hook did.
declare -a __oriel_drawn=0
# The number (\#) of the command that has started, until a hook has marked its end.
declare -a __oriel_running=-1
# The number of the next history entry when it started.
declare -a __oriel_history=0
# Its keys are what the prompts and hooks were when they were last put in order, so that an
# expansion can tell whether they have changed. Bash 3, which gets no marks, has no such arrays.
declare -A __oriel_arranged=() 2>/dev/null
# A login shell takes no --rcfile. So it has been started in POSIX mode, in which it reads $ENV.
if [[ $__oriel_flags == *posix* ]]; then
    set +o posix
    shopt -u inherit_errexit 2>/dev/null
    if [[ ${ORIEL_SHELL_RC+set} ]]; then ENV=$ORIEL_SHELL_RC; else unset ENV; fi
    if [[ ${HISTFILE-} == ~/.sh_history ]]; then HISTFILE=~/.bash_history; fi
    if [[ ${MAILCHECK-} == 600 ]]; then MAILCHECK=60; fi
fi
unset ORIEL_SHELL_KEY ORIEL_SHELL_FLAGS ORIEL_SHELL_RC ORIEL_SHELL_HOOK

# The first hook. The redirections hide it from `set -x` and from what traps print.
declare -a __oriel_first='{ __oriel_end "$?"; } 3>&2 4>&1 &>/dev/null'
# The same for the front of a user's hook, which must find $?, $_ and PIPESTATUS as they were. `&&` keeps
# `set -e` and ERR traps away, and the second pattern, which never matches, refills PIPESTATUS.
declare -a __oriel_prefix='{ case - in -) __oriel_precmd "$_" && \builtin : "$_" ;;& $((__oriel_restore))) esac; } 3>&2 4>&1 &>/dev/null'$'\n'
# While nothing has changed the last hook runs no command, which a DEBUG trap would take for the user's.
declare -a __oriel_last='{ for _ in ${__oriel_arranged[.${PS1-}${PS0-}${PROMPT_COMMAND[*]-}]-_}; do __oriel_late; done; } 3>&2 4>&1 &>/dev/null'
# With no hook of the user's between them, one does the work of both.
declare -a __oriel_only='{ __oriel_late; } 3>&2 4>&1 &>/dev/null'
# The last hook that is in use.
declare -a __oriel_placed=$__oriel_last

# The marks. The prompts hold only their names, because bash scans all of a prompt each time.
declare -a __oriel_output_mark='${__oriel_if[$?==130&&__oriel_running>=0]+${__oriel_stop@P}}'
__oriel_output_mark+='\e]133;C;oriel=$__oriel_key;n=$((__oriel_running=\#-__oriel_ahead,__oriel_history=HISTCMD,__oriel_serial))\a'
declare -a __oriel_input_mark='\e]133;B;oriel=$__oriel_key;n=$((__oriel_drawn=1,__oriel_serial));redraw=last\a'
# No hook runs before the new prompt that follows a failed history expansion. Readline's work grows with
# the square of a prompt's length, so only the first names the directory, and after that the end marks do.
declare -a __oriel_prompt_mark='${__oriel_arranged[:${PROMPT_COMMAND[__oriel_slot]-}]-${__oriel_without_hook@P}}'
__oriel_prompt_mark+='\e]133;A;oriel=$__oriel_key;n=$((__oriel_serial+=__oriel_drawn==1&&__oriel_running<0))${__oriel_cwd[__oriel_serial-1]-}\a'
declare -a __oriel_end_mark='\e]133;D;$?;oriel=$__oriel_key;n=$((__oriel_running=-1,__oriel_serial))$__oriel_end_facts\a'
declare -a __oriel_end_facts=''
declare -a __oriel_end_format='\e]133;D;%s;oriel=%s;n=%s%s\a'
declare -a __oriel_without_hook='' __oriel_stop='$({ __oriel_stop_if_interrupted; } 2>&-)'
# Bash prints PS0 again between the pasted lines of one command. This tells that it is no output.
declare -a __oriel_pause='${__oriel_key+${__oriel_if[__oriel_running>=0]+\e]133;C;oriel=$__oriel_key;n=$__oriel_serial;pause=1\a}}'

# The element of PROMPT_COMMAND that holds the last hook. Before 5.1 only element 0 is run. From then
# on all are, and each sees the command's own status.
declare -a __oriel_slot=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501 ? 99 : 0))
# Bash 4.4 has already counted the command when it expands PS0.
declare -a __oriel_ahead=$((BASH_VERSINFO[0] < 5))

__oriel_mark() {
    builtin printf '\e]133;%s;oriel=%s;n=%s%s\a' "$1" "$__oriel_key" "$__oriel_serial" "${2-}" >/dev/tty
}

__oriel_encode_pwd() {
    __oriel_pwd=${PWD-} __oriel_cwd=';cwd_url='
    # A command may have moved the directory, or set the variable. Then the marks name none.
    [[ $__oriel_pwd == /* && $__oriel_pwd -ef . ]] || __oriel_pwd=''
    local LC_ALL=C __oriel_rest=$__oriel_pwd __oriel_plain
    # Before 5.1 the hooks also run between pasted lines. This is told with the directory, as that always is.
    ((__oriel_slot)) || __oriel_cwd=";splits_pastes=1$__oriel_cwd"
    while [[ $__oriel_rest ]]; do
        __oriel_plain=${__oriel_rest%%[^ -\$\&-:<-~]*}
        __oriel_rest=${__oriel_rest:${#__oriel_plain}}
        __oriel_cwd+=$__oriel_plain
        [[ $__oriel_rest ]] || break
        builtin printf -v __oriel_cwd '%s%%%02X' "$__oriel_cwd" "'$__oriel_rest"
        __oriel_rest=${__oriel_rest:1}
    done
}

# Whether a command has called the hooks, as `eval "$PROMPT_COMMAND"` does. When bash calls them it
# reads as in a script, where `#` starts a comment whatever the options say.
__oriel_is_called_by_command() {
    local __oriel_word='' __oriel_option=-u
    if builtin shopt -q interactive_comments; then __oriel_option=-s; fi
    builtin shopt -u interactive_comments
    builtin eval 'for __oriel_word in x #
        do builtin :; done'
    builtin shopt "$__oriel_option" interactive_comments
    [[ $__oriel_word != x || " ${FUNCNAME[*]} " == *[[:space:]]source[[:space:]]* ]]
}

# A program that failed may have left the terminal raw, and Ctrl+C dead.
__oriel_repair() {
    case $(builtin command stty -a </dev/tty) in
    *-isig* | *-icanon* | *-opost* | *'-echo '*) builtin command stty isig icanon iexten echo icrnl opost onlcr tab0 </dev/tty || : ;;
    esac
}

# An agent's commands stay out of the person's history, even if a file that names it is read again.
__oriel_forget_command() {
    builtin printf -v HISTFILE /dev/null || builtin set +o history
    builtin history -a /dev/null || builtin :
}

# Ends the line that was typed at the latest prompt with the status $1, once.
__oriel_end() {
    # From 5.1 on, HISTCMD is one less while a command runs, which saves the slower test.
    ((__oriel_running < 0 || __oriel_slot && HISTCMD == __oriel_history)) || ! __oriel_is_called_by_command || return 0
    builtin test . -ef "$__oriel_pwd" -a "${PWD-}" = "$__oriel_pwd" || __oriel_encode_pwd
    # After some syntax errors bash 5.2 shows its old prompt again without expanding it.
    if ((__oriel_drawn || __oriel_running >= 0)); then
        local __oriel_facts=$__oriel_cwd
        # Under `set -u`, bash 4.4 fails at any mention of an unset $!.
        [[ $BASH_VERSINFO$- == 4*u* ]] || __oriel_facts+=";job=${!-}"
        [[ -t 3 && -t 4 ]] || __oriel_facts+=';redirected=1'
        builtin printf "$__oriel_end_format" "$1" "$__oriel_key" "$__oriel_serial" "$__oriel_facts;options=$SHELLOPTS" >/dev/tty
        ((++__oriel_serial, __oriel_drawn = 0, __oriel_running = -1))
        (($1 == 0)) || __oriel_repair
    fi
    [[ -t 3 ]] && builtin shopt -q promptvars || __oriel_arranged=()
    builtin export -n PS1 PS0
    [[ ! ${__oriel_agent-} ]] || __oriel_forget_command
}

# Bash runs pasted lines one by one, and goes on with the next after Ctrl+C. So after status 130
# PS0 asks the terminal whether that key was the cause, and if so interrupts the next line too.
__oriel_stop_if_interrupted() {
    local REPLY __oriel_question=$'\e]133;C;'"oriel=$__oriel_key;n=$__oriel_serial;interrupted=?"$'\a'
    if builtin read -rsn1 -t2 -p "$__oriel_question" </dev/tty 2>/dev/tty && [[ $REPLY == y ]]; then
        builtin kill -INT $$
    fi
}

# Runs before the user's hooks, so that what they print is not taken for the command's output.
__oriel_precmd() {
    __oriel_status=$? __oriel_codes=("${PIPESTATUS[@]}") __oriel_restore=0
    local __oriel_index
    for __oriel_index in "${!__oriel_codes[@]}"; do
        __oriel_restore+=",PIPESTATUS[$__oriel_index]=${__oriel_codes[__oriel_index]}"
    done
    # Behind a hook that the command has just added, the status is that hook's.
    if [[ ${PROMPT_COMMAND-} == "$__oriel_prefix"* ]]; then __oriel_end "$__oriel_status"; fi
    return "$__oriel_status"
}

# Runs after them, because they or the command may have changed a prompt or a hook.
__oriel_late() {
    __oriel_status=$?
    if ((__oriel_slot)); then __oriel_end "$__oriel_status"; fi
    [[ ${__oriel_arranged[.${PS1-}${PS0-}${PROMPT_COMMAND[*]-}]+same} ]] || __oriel_arrange
}

# bash-preexec keeps its own hooks first and last, and is slow to edit long ones. These go between them.
__oriel_bp_first() { __oriel_end "$?"; } 3>&2 4>&1 &>/dev/null
__oriel_bp_last() { __oriel_late; } 3>&2 4>&1 &>/dev/null

# Fails if a variable is read-only, where an assignment would abort the hook.
__oriel_writable() {
    builtin declare -g "$1+="
}

# Puts our hooks first and last. The user's first hook stays in element 0, where assignments find it.
__oriel_place_hooks() {
    local __oriel_hook __oriel_hooks=() __oriel_tail __oriel_found=${PROMPT_COMMAND[*]-}
    PROMPT_COMMAND[0]=${PROMPT_COMMAND-}
    for __oriel_hook in "${PROMPT_COMMAND[@]}"; do
        __oriel_hook=${__oriel_hook//"$__oriel_prefix"}
        for __oriel_tail in "$__oriel_first" "$__oriel_last" "$__oriel_only" __oriel_bp_last __bp_interactive_mode; do
            __oriel_hook=${__oriel_hook//$'\n'"$__oriel_tail"} __oriel_hook=${__oriel_hook#"$__oriel_tail"}
        done
        if [[ $__oriel_hook || ${#__oriel_hooks[@]} == 0 ]]; then __oriel_hooks+=("$__oriel_hook"); fi
    done
    __oriel_placed=$__oriel_last __oriel_tail=$__oriel_last
    if [[ $__oriel_found == *__bp_* ]]; then
        __oriel_placed=__oriel_bp_last __oriel_tail=$'__oriel_bp_last\n__bp_interactive_mode'
    fi
    if [[ ${__oriel_hooks[*]} == *__bp_* ]]; then
        if [[ ${precmd_functions[*]-} != *__oriel_bp_first* ]]; then
            precmd_functions=(__oriel_bp_first "${precmd_functions[@]}")
        fi
    elif [[ $__oriel_hooks ]] || ((!__oriel_slot)); then
        __oriel_hooks=$__oriel_prefix$__oriel_hooks
    elif [[ $__oriel_found == *__bp_* || ${__oriel_hooks[1]-} ]]; then
        __oriel_hooks=('' "$__oriel_first" "${__oriel_hooks[@]:1}")
    else
        __oriel_placed=$__oriel_only __oriel_tail=$__oriel_only
    fi
    if ((__oriel_slot)); then
        PROMPT_COMMAND=("${__oriel_hooks[@]}" [99]="$__oriel_tail")
    else
        PROMPT_COMMAND[0]=${__oriel_hooks%$'\n'}$'\n'$__oriel_tail
    fi
    __oriel_arranged[:${PROMPT_COMMAND[__oriel_slot]}]=
}

# Chooses the text that goes around PS1 and after PS0. In any other shell it expands to nothing.
__oriel_choose_marks() {
    if [[ ! -t 3 ]]; then
        # Bash writes its prompts to standard error, which now leads elsewhere.
        __oriel_before='' __oriel_after='' __oriel_output='${__oriel_key+$({ __oriel_mark C; } 2>&-)}'
    elif builtin shopt -q promptvars; then
        # If the command has removed our last hook, the prompt marks its end and puts the hook back.
        # Bash also expands PS1 unseen between pasted lines, and for a command that prints ${PS1@P}.
        __oriel_without_hook='${__oriel_if[__oriel_running==\#-1]+${__oriel_end_mark@P}'
        if __oriel_writable PROMPT_COMMAND; then
            __oriel_without_hook+='${__oriel_arranged[${PROMPT_COMMAND[__oriel_slot]:=$__oriel_last}]-}'
            # Before 5.1 a hook of the user's may have taken its place, so we ask to be loaded again.
            ((__oriel_slot)) || __oriel_end_facts=';lacks_hooks=1'
        fi
        __oriel_without_hook+='}'
        __oriel_before='${__oriel_key+\[${__oriel_prompt_mark@P}\]}'
        __oriel_after='${__oriel_key+\[${__oriel_input_mark@P}\]}'
        __oriel_output='${__oriel_key+${__oriel_output_mark@P}}'
    else
        local __oriel_signed="oriel=$__oriel_key;n=$__oriel_serial"
        __oriel_before='\[\e]133;A;'$__oriel_signed'\a\]'
        __oriel_after='\[\e]133;B;'$__oriel_signed';redraw=last\a\]'
        __oriel_output='\e]133;C;'$__oriel_signed'\a'
    fi
}

__oriel_arrange() {
    local __oriel_ps1=${PS1-} __oriel_ps0=${PS0-} __oriel_reached=1
    __oriel_ps1=${__oriel_ps1//"$__oriel_before"} __oriel_ps1=${__oriel_ps1//"$__oriel_after"}
    # With no way to mark a command's start, it is better to mark no prompt either.
    if [[ $__oriel_ps0 != *"${__oriel_output:-oriel}"* ]] && ! __oriel_writable PS0; then
        if __oriel_writable PS1; then PS1=$__oriel_ps1; fi
        return
    fi
    __oriel_ps0=${__oriel_ps0//"$__oriel_output"} __oriel_ps0=${__oriel_ps0//"$__oriel_pause"}
    if [[ $__oriel_ps0 ]] && builtin shopt -q promptvars; then __oriel_ps0=$__oriel_pause$__oriel_ps0; fi
    # A hook that has just been added behind ours has yet to run, and may replace PS1.
    local __oriel_hooks=${PROMPT_COMMAND-}
    if ((__oriel_slot)); then __oriel_hooks=${PROMPT_COMMAND[*]-}; fi
    [[ ${__oriel_hooks//?__bp_interactive_mode} != *"$__oriel_placed"?* && -t 3 ]] || __oriel_reached=
    __oriel_arranged=()
    if __oriel_writable PROMPT_COMMAND; then __oriel_place_hooks; fi
    __oriel_choose_marks
    if __oriel_writable PS0; then PS0=$__oriel_ps0$__oriel_output; fi
    if __oriel_writable PS1; then PS1=$__oriel_before$__oriel_ps1$__oriel_after; else __oriel_reached=; fi
    builtin export -n PS1 PS0
    if [[ $__oriel_reached ]] && builtin shopt -q promptvars; then
        __oriel_arranged[.$PS1${PS0-}${PROMPT_COMMAND[*]-}]=
    elif ((__oriel_drawn == 0)); then
        __oriel_drawn=2
        __oriel_mark A "$__oriel_cwd"
        [[ $__oriel_reached ]] || __oriel_mark B
    fi
    # Before 5.1 only the prompt can still tell the status of a command that displaced the first hook.
    if ((__oriel_running >= 0)); then __oriel_arranged=(); fi
}

__oriel_start() {
    if [[ $__oriel_flags == *agent* ]]; then
        __oriel_agent=(1)
        # An agent means `!` literally.
        builtin set +H
        # Readline writes over output that did not end its line, so an agent's shell asks for a new one.
        __oriel_end_format+='\e]133;L\a'
    fi
    __oriel_end 0
    # Only a lack of the line editor matters this early, and a long prompt can crash readline.
    [[ -o emacs || -o vi ]] || __oriel_cwd+=";options=$SHELLOPTS"
    # PS0 came with bash 4.4. No prompt is announced yet, because the hooks are still to run.
    __oriel_drawn=2
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then __oriel_arrange; fi
    __oriel_drawn=0
    return "$1"
}

# One command, so that bash has read all of it before the user's files change how it reads.
{
    case $__oriel_flags in
    *adopted*) ;;
    *bare*)
        # We are loaded by the first prompt's hook, in place of the one from the environment.
        PROMPT_COMMAND=$__oriel_own_hook
        export -n PROMPT_COMMAND
        eval "$__oriel_own_hook"
        ;;
    *login*)
        if [[ -r /etc/profile ]]; then . /etc/profile; fi
        for __oriel_rc in ~/.bash_profile ~/.bash_login ~/.profile; do
            if [[ -r $__oriel_rc ]]; then break; fi
        done
        if [[ -r $__oriel_rc ]]; then . "$__oriel_rc"; fi
        ;;
    *) if [[ -r $__oriel_rc ]]; then . "$__oriel_rc"; fi ;;
    esac && { :; } &>/dev/null
    { __oriel_start "$?" && :; } 3>&2 4>&1 &>/dev/null
}
