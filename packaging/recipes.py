"""Writes the recipes of other package managers, which point at the files of a release."""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path

from project import VERSION, Origin, run, write


def checksum(path: Path) -> str:
    if not path.is_file():
        sys.exit(f"{path} is missing; put the archives of all systems there first")
    return hashlib.sha256(path.read_bytes()).hexdigest()


def write_all(origin: Origin, out: Path) -> list[Path]:
    """Adds the source archive, the recipes and SHA256SUMS to the release in `out`."""
    name = f"oriel-{VERSION}"
    sums = {
        "LINUX_X86_64_SHA256": checksum(out / f"{name}-x86_64-unknown-linux-gnu.tar.gz"),
        "LINUX_AARCH64_SHA256": checksum(out / f"{name}-aarch64-unknown-linux-gnu.tar.gz"),
        "WINDOWS_SHA256": checksum(out / f"{name}-x86_64-pc-windows-msvc.zip").upper(),
    }
    source = out / f"{name}-source.tar.gz"
    run("git", "archive", f"--prefix={name}/", "--output", source, "HEAD")
    sums["SOURCE_SHA256"] = checksum(source)

    winget = f"{origin.values()['OWNER']}.Oriel"
    recipes = {
        "oriel.rb": "homebrew/oriel.rb",
        f"{origin.app_id}.yml": "flatpak/manifest.yml",
        "oriel-flatpak.sh": "flatpak/oriel-flatpak.sh",
        f"{winget}.yaml": "winget/version.yaml",
        f"{winget}.installer.yaml": "winget/installer.yaml",
        f"{winget}.locale.en-US.yaml": "winget/locale.yaml",
    }
    written = [write(out / file, origin.fill(form, **sums)) for file, form in recipes.items()]
    listed = [
        path for path in sorted(out.iterdir()) if path.is_file() and path.name != "SHA256SUMS"
    ]
    lines = "".join(f"{checksum(path)}  {path.name}\n" for path in listed)
    return [source, *written, write(out / "SHA256SUMS", lines)]
