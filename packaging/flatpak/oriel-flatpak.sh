#!/bin/sh
# The Flatpak's command. The window runs here in the sandbox, and everything else outside it.
set -eu

# Agents' settings will name this copy, so its path must outlast an update of the Flatpak.
export ORIEL_OUTSIDE="$XDG_DATA_HOME/bin/oriel"
if ! cmp -s /app/libexec/oriel "$ORIEL_OUTSIDE"; then
    mkdir -p "$XDG_DATA_HOME/bin"
    draft=$(mktemp "$ORIEL_OUTSIDE.XXXXXX")
    install /app/libexec/oriel "$draft"
    mv -f "$draft" "$ORIEL_OUTSIDE"
fi

case "${1-}" in
    "" | -*) exec /app/libexec/oriel "$@" ;;
esac
exec flatpak-spawn --host --watch-bus ${ORIEL_HOME:+"--env=ORIEL_HOME=$ORIEL_HOME"} \
    ${TERM:+"--env=TERM=$TERM"} "$ORIEL_OUTSIDE" "$@"
