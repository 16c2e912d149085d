# Starts the login shell of an SSH profile with Oriel's integration, which $__oriel_script holds.
# The script lies in a private directory for only as long as it takes the shell to open it.
# shellcheck shell=sh disable=SC2016,SC2154

# The server prints this only for a login with no command.
if [ ! -e ~/.hushlogin ]; then cat /run/motd.dynamic /etc/motd 2>/dev/null; fi
ORIEL_SHELL_DIR=$(mktemp -d 2>/dev/null) || exec "$SHELL" -l
export ORIEL_SHELL_DIR ORIEL_SHELL_KEY ORIEL_SHELL_FLAGS
case ${SHELL##*/} in
fish) __oriel_unset='set -e' ;;
*) __oriel_unset='unset' ;;
esac
printf 'command rm -rf -- "$ORIEL_SHELL_DIR"; %s ORIEL_SHELL_DIR\n%s\n' \
    "$__oriel_unset" "$__oriel_script" >"$ORIEL_SHELL_DIR/.zshenv"
case ${SHELL##*/} in
bash)
    # Apple's bash ignores ENV.
    case $("$SHELL" --version) in *' 3.2.'*) exec "$SHELL" --rcfile "$ORIEL_SHELL_DIR/.zshenv" ;; esac
    if [ "${ENV+set}" ]; then export ORIEL_SHELL_RC="$ENV"; fi
    export ENV="$ORIEL_SHELL_DIR/.zshenv" ORIEL_SHELL_FLAGS="$ORIEL_SHELL_FLAGS,posix"
    exec "$SHELL" --posix -l
    ;;
fish) exec "$SHELL" -l -C 'source $ORIEL_SHELL_DIR/.zshenv' ;;
zsh)
    if [ "${ZDOTDIR+set}" ]; then export ORIEL_SHELL_RC="$ZDOTDIR"; fi
    export ZDOTDIR="$ORIEL_SHELL_DIR"
    exec "$SHELL" -l
    ;;
esac
