#!/bin/sh
# Rewrites the goldens in this folder from its recordings. Review the difference.
#
#   replays/goldens.sh target/debug/oriel
set -eu

oriel=$(realpath "$1")
cd "$(dirname "$0")"

for steps in *.steps; do
    name=${steps%.steps}
    sed -n 's/^mark //p' "$steps" | while read -r mark; do
        "$oriel" replay "$name.cast" --at "$mark" --attributes --expect "$name.$mark.txt" --update
        "$oriel" replay "$name.cast" --at "$mark" --bundled-fonts --expect "$name.$mark.png" --update
    done
done
"$oriel" replay shell.cast --timeline --expect shell.timeline --update
