# The tests and the replay goldens, on Linux, macOS and Windows.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    container:
      image: rust:1.95-bookworm
      # Some tests make namespaces and mount a small file system, and orphans must be reaped.
      options: --privileged --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - name: Replay goldens
        run: cargo test --locked -p oriel --test replay
      - name: All tests
        if: ${{ !cancelled() }}
        run: cargo test --locked --workspace --no-fail-fast
