"""What every package needs to know: the version, the addresses, the templates and the licences."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"][
    "version"
]
SUMMARY = "GPU terminal that coding agents can read, drive and replay"
LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|unlicense", re.IGNORECASE)


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    """The command's output. If it fails, so do we."""
    try:
        done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8")
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return done.stdout


def source_date() -> datetime:
    """The date that packages carry, so that one commit always gives the same bytes."""
    seconds = os.environ.get("SOURCE_DATE_EPOCH") or run("git", "log", "-1", "--format=%ct")
    return datetime.fromtimestamp(int(seconds), UTC)


@dataclass(frozen=True)
class Origin:
    """The GitHub repository, as OWNER/NAME, that publishes the packages. A local build has none."""

    repository: str | None

    def values(self) -> dict[str, str | None]:
        owner = self.repository and self.repository.partition("/")[0]
        homepage = self.repository and f"https://github.com/{self.repository}"
        return {
            "VERSION": VERSION,
            "SUMMARY": SUMMARY,
            "APP_ID": self.app_id,
            "OWNER": owner,
            "HOMEPAGE": homepage,
            "DOWNLOADS": homepage and f"{homepage}/releases/download/v{VERSION}",
        }

    @property
    def app_id(self) -> str:
        if self.repository is None:
            return "localhost.oriel.Oriel"
        # A part of the id cannot hold a hyphen or begin with a digit.
        owner = self.repository.partition("/")[0].lower().replace("-", "_")
        return f"io.github.{'_' if owner[0].isdigit() else ''}{owner}.Oriel"

    def fill(self, template: str, **more: str | None) -> str:
        """A template with each @NAME@ replaced. Lines whose value is None are left out."""
        values = self.values() | more
        lines = []
        for line in (PACKAGING / template).read_text("utf-8").splitlines(keepends=True):
            if all(values[name] is not None for name in re.findall(r"@([A-Z0-9_]+)@", line)):
                lines.append(re.sub(r"@([A-Z0-9_]+)@", lambda name: str(values[name[1]]), line))
        return "".join(lines)


def write(path: Path, content: str | bytes, mode: int = 0o644) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
    return path


def host_target() -> str:
    return run("rustc", "--print", "host-tuple").strip()


def licences() -> str:
    """Our licences, then those of the fonts and crates that are inside the binary."""
    texts: dict[str, list[str]] = {}

    def add(owner: str, text: str) -> None:
        texts.setdefault(text.strip().replace("\r\n", "\n"), []).append(owner)

    for path in sorted(ROOT.glob("LICENSE-*")):
        add("Oriel, under this or its other licence, at your option", path.read_text("utf-8"))
    for path in sorted(ROOT.glob("assets/fonts/LICENSE-*")):
        add(f"The font {path.stem.removeprefix('LICENSE-')}", path.read_text("utf-8"))

    tree = run("cargo", "tree", "--locked", "-p", "oriel", "-e", "normal", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    query = ("--locked", "--format-version", "1", "--filter-platform", host_target())
    for crate in json.loads(run("cargo", "metadata", *query))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            owner = f"{crate['name']} {crate['version']} ({crate['license']})"
            folder = Path(crate["manifest_path"]).parent
            files = [f for f in sorted(folder.iterdir()) if LICENCE_FILE.match(f.name)]
            found = [f.read_text("utf-8", "replace") for f in files if f.is_file()]
            for text in found or ["These crates name their licence but do not include its text."]:
                add(owner, text)

    rule = "=" * 79
    return "\n".join("\n".join([rule, *owners, rule, text, ""]) for text, owners in texts.items())
