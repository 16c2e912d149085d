# Oriel's integration for fish, which reads this file after the user's own.
# It marks prompts and commands with OSC 133. The key tells these marks from imitations.

set -g __oriel_key $ORIEL_SHELL_KEY
if string match -q '*agent*' -- $ORIEL_SHELL_FLAGS
    # An agent's commands stay out of the person's history.
    set -g fish_history ''
    set -g __oriel_agent
end
set -e ORIEL_SHELL_KEY
set -e ORIEL_SHELL_FLAGS

function __oriel_mark
    printf '\e]133;%s;oriel=%s\a' $argv[1] $__oriel_key
end

function __oriel_output --on-event fish_preexec
    __oriel_mark C
end

function __oriel_end --on-event fish_postexec
    __oriel_mark "D;$status"
end

# A line with a syntax error is not run. 123 is the status that fish gives to such code elsewhere.
function __oriel_rejected --on-event fish_posterror
    __oriel_mark 'D;123'
    # It would stay at the prompt, in the way of the agent's next command.
    set -q __oriel_agent; and commandline -f cancel-commandline
end

function __oriel_cancelled --on-event fish_cancel
    __oriel_mark D
    commandline -f repaint
end

function __oriel_prompt --on-event fish_prompt
    __oriel_mark A
    # Themes and virtual environments replace the function, so look before each prompt.
    functions -q fish_prompt; or return
    functions fish_prompt | string match -q '*__oriel_mark B*'; and return
    set -g __oriel_wraps (math 0$__oriel_wraps + 1)
    functions -c fish_prompt __oriel_prompt_$__oriel_wraps
    eval "function fish_prompt
        printf %s (__oriel_prompt_$__oriel_wraps | string collect)
        __oriel_mark B
    end"
end
