#!/bin/bash
# The steps of the GitHub Action in action.yml. It builds the source that the workflow names, so
# any tag, branch or commit works.
#
#   action.sh key          prints the cache key of this source on this kind of runner
#   action.sh build ROOT   installs ROOT/bin/oriel
set -euo pipefail
cd "$(dirname "$0")/.."

case $1 in
  key)
    digest=$(find Cargo.toml Cargo.lock assets crates -type f | LC_ALL=C sort |
      git hash-object --stdin-paths | git hash-object --stdin)
    # A binary needs a C library as new as the one that it was built with.
    system=$(getconf GNU_LIBC_VERSION 2>/dev/null || uname -s)
    echo "key=oriel-${system// /-}-$(uname -m)-$digest"
    ;;
  build)
    # The job's own toolchain and flags are for its own code.
    unset RUSTFLAGS CARGO_BUILD_TARGET
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    rustup toolchain install "$version" --profile minimal --no-self-update
    rustup run "$version" cargo install --locked --no-default-features --path crates/oriel --root "$2"
    ;;
  *)
    echo "usage: action.sh key | action.sh build ROOT" >&2
    exit 2
    ;;
esac
