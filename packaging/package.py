#!/usr/bin/env python3
"""Makes Oriel's packages from a binary that was built on this machine. Needs Python 3.11."""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

import binaries
import recipes
from project import ROOT, VERSION, Origin, run

KINDS = {
    "deb": "a Debian package",
    "archive": "a tarball to unpack in ~/.local, or on Windows a zip file",
    "headless": "the same, of a binary that was built without the window",
    "app": "a macOS bundle",
    "recipes": "the Homebrew, Flatpak and winget files for the archives in --out, and SHA256SUMS",
}


def repository(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]*/[\w.-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError("write it as OWNER/NAME")
    return text


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{kind:10}{text}" for kind, text in KINDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    built = ROOT / "target" / "release" / ("oriel.exe" if sys.platform == "win32" else "oriel")
    add = parser.add_argument
    add("kinds", nargs="+", choices=KINDS, metavar="KIND", help="what to make; see below")
    add("--binary", type=Path, default=built, help="default: the release build")
    add("--out", type=Path, default=ROOT / "target" / "dist", help="default: target/dist")
    add("--repository", type=repository, help="OWNER/NAME on GitHub, where the release will be")
    add("--maintainer", help="'NAME <EMAIL>' for the Debian package; default: your git identity")
    options = parser.parse_args()
    if "recipes" in options.kinds and not options.repository:
        parser.error("recipes hold the addresses of a release, so they need --repository")
    if options.kinds != ["recipes"]:
        if not options.binary.is_file():
            parser.error(f"{options.binary} is missing; run `cargo build --release --locked`")
        if run(options.binary.resolve(), "--version").split() != ["oriel", VERSION]:
            parser.error(f"{options.binary} is not Oriel {VERSION}; build it again")
    return options


def make(kind: str, options: argparse.Namespace, work: Path) -> list[Path]:
    origin, binary, out = (
        Origin(options.repository),
        options.binary.resolve(),
        options.out.resolve(),
    )
    if kind == "recipes":
        return recipes.write_all(origin, out)
    if kind == "app":
        return [binaries.bundle(binary, origin, work, out)]
    if kind == "deb":
        maintainer = options.maintainer or run("git", "var", "GIT_AUTHOR_IDENT").rsplit(" ", 2)[0]
        return [binaries.debian(binary, origin, work, out, maintainer)]
    return [binaries.archive(binary, origin, work, out, window=kind == "archive")]


def main() -> None:
    options = parse()
    os.umask(0o022)
    options.out.mkdir(parents=True, exist_ok=True)
    for kind in options.kinds:
        with tempfile.TemporaryDirectory() as work:
            print(*make(kind, options, Path(work)), sep="\n")


if __name__ == "__main__":
    main()
