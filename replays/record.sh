#!/bin/sh
# Records everything in this folder again. Run goldens.sh afterwards.
#
#   replays/record.sh target/debug/oriel
set -eu

oriel=$(realpath "$1")
cd "$(dirname "$0")"
here=$PWD

record() {
    name=$1 size=$2
    shift 2
    # An empty environment and directory keep the machine out of the recording.
    (cd / && env -i PATH=/usr/bin:/bin LANG=C.UTF-8 \
        "$oriel" record -o "$here/$name.cast" --size "$size" --script "$here/$name.steps" -- "$@")
}

record shell 64x10 bash --rcfile "$here/shell.bashrc"
record styles 50x7 sh "$here/styles.sh"
record vim 50x10 vim -u NONE -i NONE -N -n -c 'syntax on | set number background=dark filetype=rust'
