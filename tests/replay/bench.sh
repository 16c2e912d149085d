#!/bin/sh
# Times `oriel replay --scrollback` beside `asciinema convert -f txt` on the same recordings.
# Needs hyperfine and asciinema 3.
#
#   tests/replay/bench.sh target/release/oriel FILE.cast...
set -eu

oriel=$1
shift
for cast; do
    hyperfine --shell=none --warmup 1 --runs 5 \
        "'$oriel' replay --scrollback '$cast'" \
        "asciinema convert -f txt '$cast' -"
done
