# Oriel's integration for fish, which reads this file after the user's own.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations, and the
# serial numbers the prompts.

set -g __oriel_key $ORIEL_SHELL_KEY
set -g __oriel_serial 0
if string match -q '*agent*' -- $ORIEL_SHELL_FLAGS
    # An agent's commands stay out of the person's history.
    set -g fish_history ''
    set -g __oriel_agent
end
set -e ORIEL_SHELL_KEY
set -e ORIEL_SHELL_FLAGS

function __oriel_print_mark
    builtin printf '\e]133;%s;oriel=%s;n=%s%s\a' $argv[1] $__oriel_key $__oriel_serial "$argv[2]"
end

# Fish 3 gives up on a builtin's write that a signal interrupts, as a resize does. What is redirected
# to a descriptor it writes in another way, which tries again.
function __oriel_mark
    __oriel_print_mark $argv >&1
end

function __oriel_next_serial
    set -g __oriel_serial (builtin math $__oriel_serial + 1)
end

# Stands in for fish_prompt while the prompt is shown, so that each redraw is marked too.
function __oriel_marked_prompt
    set -l lines (__oriel_own_prompt)
    __oriel_print_mark A
    builtin printf %s $lines[1] \n$lines[2..]
    __oriel_print_mark B ';widths=fish'
end

# Gives commands the user's own fish_prompt, to copy, replace or save.
function __oriel_unmark
    builtin functions -q __oriel_own_prompt; or return 0
    # A key binding or an event may have replaced ours meanwhile.
    if builtin functions fish_prompt | string match -q '*(__oriel_own_prompt)*'
        builtin functions -e fish_prompt
        builtin functions -c __oriel_own_prompt fish_prompt
    end
    builtin functions -e __oriel_own_prompt
end

# A command may have moved the directory. Then the marks name none. Fish before 3.6 has no -ef.
function __oriel_encode_pwd
    set -l directory $PWD
    if not builtin test "$PWD" -ef . 2>/dev/null; and builtin test / -ef / 2>/dev/null
        set directory ''
    end
    if builtin test "$directory" != "$__oriel_pwd"
        set -g __oriel_pwd $directory
        set -g __oriel_cwd (string escape --style=url -- $directory)
    end
end

function __oriel_count_stopped_jobs
    set -g __oriel_stopped 0
    builtin jobs -q; and set __oriel_stopped (builtin jobs | string match -er '\tstopped\t' | builtin count)
end

function __oriel_prompt --on-event fish_prompt
    __oriel_next_serial
    __oriel_unmark
    __oriel_encode_pwd
    set -l facts ";cwd_url=$__oriel_cwd"
    if string length -q -- (builtin commandline)
        set facts "$facts;draft=1"
    end
    __oriel_mark A $facts
    if builtin functions -q fish_prompt
        builtin functions -c fish_prompt __oriel_own_prompt
        builtin functions -e fish_prompt
        builtin functions -c __oriel_marked_prompt fish_prompt
    else
        __oriel_mark B ';widths=fish'
    end
end

# Encoding every character could make the mark too long for the terminal.
function __oriel_encode
    set -l lines (string sub -l 2000 -- $argv[1])
    set lines (string replace -a -- % %25 $lines)
    while set -l unsafe (string match -r -- '[;\p{Cc}]' $lines '')
        set lines (string replace -a -- $unsafe[1] (string escape --style=url -- $unsafe[1]) $lines)
    end
    string join %0A -- $lines
end

function __oriel_output --on-event fish_preexec
    set -g __oriel_code_before $status
    __oriel_unmark
    if string match -qr -- '[%;\p{Cc}]|^.{2001}' $argv[1]
        set argv (__oriel_encode $argv[1])
    end
    set -g __oriel_running
    set -g __oriel_generation $status_generation
    __oriel_count_stopped_jobs
    __oriel_mark C ";cmdline_url=$argv[1]"
end

function __oriel_end --on-event fish_postexec
    set -l code $status
    set -l stopped_before $__oriel_stopped
    __oriel_count_stopped_jobs
    # Fish keeps the status of an earlier command after one that gives none, and `fg` always succeeds.
    if builtin test $__oriel_stopped -gt "0$stopped_before"
        set code 148
    else if string match -qr -- '(^|[;\n])\s*fg\b[^;\n]*$' $argv[1]
        set code ''
    else if builtin test -n "$status_generation" -a "$status_generation" = "$__oriel_generation"
        # These are for a command that could not be started, which counts as giving none.
        if not contains -- $code 121 122 123 124 125 126
            set code 0
        else if builtin test $code = "$__oriel_code_before"
            set code ''
        end
    end
    __oriel_encode_pwd
    __oriel_mark "D;$code" ";job=$last_pid;cwd_url=$__oriel_cwd"
    set -e __oriel_running
    __oriel_arrange
end

# A program that crashed or was killed may have left Ctrl+C dead and the terminal raw. Fish keeps the
# settings that it finds when the command ends, which is before it tells of that end.
function __oriel_process_ended --on-process-exit 0
    set -q __oriel_running; or return
    switch $argv[3]
        case 101 124 131 132 133 134 135 136 137 138 139 140 142 143 144 152 153 159
            command -q stty; and command stty isig icanon iexten echo icrnl opost onlcr tab0 </dev/tty
    end
end

# A line with a syntax error is not run. 123 is the status that fish gives to such code elsewhere.
function __oriel_rejected --on-event fish_posterror
    __oriel_mark 'D;123'
    if set -q __oriel_agent
        # It would stay at the prompt, in the way of the agent's next command.
        builtin commandline -f cancel-commandline
    else
        __oriel_next_serial
        builtin commandline -f repaint
    end
end

function __oriel_cancelled --on-event fish_cancel
    __oriel_mark D
    __oriel_next_serial
    builtin commandline -f repaint
end

function __oriel_define_again
    for name in $argv
        builtin functions -- $name | builtin source
    end
end

# Handlers run in the order of their definition, so this keeps these two behind the user's.
function __oriel_arrange
    set -l handlers (builtin functions --handlers-type generic)
    builtin test "$handlers" = "$__oriel_handlers"; and return
    __oriel_define_again __oriel_output __oriel_prompt
    set -g __oriel_handlers (builtin functions --handlers-type generic)
end

# And this puts the user's behind our end mark, as any that are defined later will be.
set -l handlers (builtin functions --handlers-type generic)
__oriel_define_again (string replace -rf '^fish_postexec (?!__oriel_end$)' '' -- $handlers)
