# Takes the line that Oriel has just typed out of the history of a shell that was already running.
# shellcheck shell=bash

__oriel_forget() {
    if [ "${BASH_VERSION-}" ]; then
        __oriel_line=$(HISTTIMEFORMAT='' builtin history 1)
        case $__oriel_line in *__oriel_text*)
            __oriel_line=${__oriel_line#"${__oriel_line%%[0-9]*}"}
            builtin history -d "${__oriel_line%%[!0-9]*}"
            ;;
        esac
    elif [ -f "${HISTFILE-}" ]; then
        # The shell may have saved the line already. Cutting the file short never loses another.
        __oriel_line=$(command tail -n 1 "$HISTFILE" 2>&-) || :
        case $__oriel_line in *__oriel_text*)
            __oriel_line=$(($(command wc -c <"$HISTFILE") - ${#__oriel_line} - 1))
            command dd count=0 of="$HISTFILE" bs=1 seek="$__oriel_line" || :
            ;;
        esac
    fi
}

__oriel_forget
if [ "${ZSH_VERSION-}" ]; then HISTORY_IGNORE="(${HISTORY_IGNORE:+$HISTORY_IGNORE|}*__oriel_text*)"; fi
