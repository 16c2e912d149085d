#!/bin/bash
# Tests real programs with `oriel record`. For each, it writes goldens, counts the runs that pass,
# and then changes what the program shows, which must fail. The goldens are not kept, since they
# depend on the programs' versions.
#
#   cargo build -p oriel -p menu
#   tests/programs/run.sh target/debug RUNS [PROGRAM...]
#
# PYTHON names a Python that has Textual.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
binaries=$(realpath "$1")
runs=$2
shift 2
(($#)) || set -- htop vim fzf ratatui textual
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
cd "$HOME"

# Runs the test of a program that shows a word. Further arguments go to `oriel record`.
run() {
  local program=$1 word=$2 size=60x12 steps=$here/$1.steps watched='' status=0 command
  shift 2
  case $program in
    htop)
      bash -c "exec -a $word sleep 600" &
      watched=$!
      cp "$here/htoprc" htoprc
      command=(env HTOPRC=htoprc htop --pid "$watched")
      ;;
    vim)
      printf 'int main(void) {\n    return %s;\n}\n' "$word" >main.c
      command=(vim -u NONE -i NONE -N -n -c 'syntax on' -c 'set ruler laststatus=2' main.c)
      ;;
    fzf) command=(sh -c "{ seq 5000; echo 4242 $word; } | fzf") ;;
    ratatui)
      size=40x6 steps=$here/../../examples/menu/tests/menu.steps
      command=("$binaries/menu" local preview "$word")
      ;;
    textual) command=("${PYTHON:-python3}" "$here/form.py" "$word") ;;
  esac
  "$binaries/oriel" record --size "$size" --script "$steps" "$@" -- "${command[@]}" >log 2>&1 || status=$?
  [[ -z $watched ]] || { kill "$watched" && wait "$watched"; } 2>/dev/null || true
  return "$status"
}

failed=0
for program; do
  run "$program" apple --update || { cat log; exit 1; }
  passed=0
  for ((count = 0; count < runs; count++)); do
    if run "$program" apple; then passed=$((passed + 1)); else cat log; fi
  done
  changed=fails
  if run "$program" ample --timeout 5s || ! grep -q 'different from' log; then
    changed='is not noticed'
    cat log
  fi
  echo "$program: $passed of $runs runs pass, and a changed screen $changed"
  [[ $passed == "$runs" && $changed == fails ]] || failed=1
done
exit "$failed"
