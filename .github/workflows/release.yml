# A tag vVERSION builds every package and drafts a release. Addresses come from the repository that
# this runs in, and checksums from the files that it built.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The tag must name the version in Cargo.toml
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

  test:
    needs: version
    uses: ./.github/workflows/test.yml

  build:
    needs: version
    strategy:
      matrix:
        include:
          # Debian 12 sets the oldest C library that the Linux packages work with.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm", kinds: deb archive }
          - { os: ubuntu-24.04-arm, container: "rust:1.95-bookworm", kinds: deb archive }
          - { os: macos-15, kinds: app archive }
          - { os: macos-15-intel, kinds: app archive }
          - { os: windows-2025, kinds: archive }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      KINDS: ${{ matrix.kinds }}
      MAINTAINER: ${{ github.repository_owner }} <${{ github.repository_owner_id }}+${{ github.repository_owner }}@users.noreply.github.com>
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # So that the program needs no Visual C++ runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build and package
        run: |
          read -ra kinds <<< "$KINDS"
          cargo build --release --locked
          python3 packaging/package.py "${kinds[@]}" --repository "$GITHUB_REPOSITORY" --maintainer "$MAINTAINER"
      # It is static, so that `oriel connect --install` can put it on any Linux.
      - name: Build and package without the window
        if: runner.os == 'Linux'
        run: |
          cargo rustc --release --locked -p oriel --no-default-features --bin oriel -- -C target-feature=+crt-static
          readelf --dynamic target/release/oriel | grep NEEDED && exit 1
          python3 packaging/package.py headless --repository "$GITHUB_REPOSITORY"
      - name: Check the bundle
        if: runner.os == 'macOS'
        run: |
          tar -xf target/dist/Oriel-*.app.tar.gz -C target
          plutil -lint target/Oriel.app/Contents/Info.plist
          codesign --verify --strict target/Oriel.app
          target/Oriel.app/Contents/MacOS/oriel --version
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.os }}
          path: target/dist
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: target/dist
          merge-multiple: true
      - run: python3 packaging/package.py recipes --repository "$GITHUB_REPOSITORY"
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" target/dist/* --draft --verify-tag --generate-notes
