"""Makes each package from a real binary and checks it with its own linter. Linux only.

Run `python3 packaging/test_packaging.py [BINARY]`; the default is the debug build.
"""

from __future__ import annotations

import hashlib
import json
import os
import plistlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from project import PACKAGING, ROOT, VERSION, Origin, run

BINARY = Path(sys.argv.pop(1) if len(sys.argv) > 1 else ROOT / "target/debug/oriel").resolve()
RELEASE = ("--repository", "Example-Owner/oriel")
APP_ID = "io.github.example_owner.Oriel"
PLACEHOLDER = re.compile(r"@[A-Z0-9_]+@")


class Packages(unittest.TestCase):
    def setUp(self) -> None:
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def make(self, *arguments: str) -> Path:
        command = [sys.executable, PACKAGING / "package.py", "--binary", BINARY, "--out", self.out]
        # The default compression would take most of this suite's time.
        made = run("env", "DPKG_DEB_COMPRESSOR_TYPE=gzip", *map(str, command), *arguments)
        return Path(made.splitlines()[0])

    def check(self, *command: str | Path) -> str:
        """Runs a linter or another tool, which must be content."""
        if shutil.which(command[0]) is None:
            self.assertNotEqual(os.environ.get("ORIEL_NO_SKIP"), "1", f"{command[0]} is missing")
            self.skipTest(f"{command[0]} is not installed")
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.out)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def assert_replays(self, binary: Path) -> None:
        (self.out / "output").write_text("one\rtwo")
        screen = self.check(binary, "replay", "--size", "10x2", "output", "--png", "screen.png")
        self.assertNotIn("one", screen)
        self.assertTrue((self.out / "screen.png").read_bytes().startswith(b"\x89PNG"))

    def test_the_debian_package_passes_lintian(self) -> None:
        deb = self.make("deb", "--maintainer", "Packager <packager@example.org>", *RELEASE)
        self.assertIn("libc6 (>= ", self.check("dpkg-deb", "--field", deb, "Depends"))
        self.check("lintian", "--allow-root", "--fail-on", "error,warning", deb)

    def test_the_tarball_has_a_working_binary_manuals_and_a_valid_desktop_entry(self) -> None:
        self.check("tar", "-xf", self.make("archive", *RELEASE), "--strip-components=1")
        self.assert_replays(self.out / "bin/oriel")
        share = self.out / "share"
        for path in ("man/man1/oriel-acp.1", "zsh/site-functions/_oriel", "doc/oriel/docs/acp.md"):
            self.assertTrue((share / path).is_file(), path)
        self.assertIn("# Changelog", (share / "doc/oriel/CHANGELOG.md").read_text())
        notices = (share / "doc/oriel/copyright").read_text()
        for owner in ("The font JetBrainsMono", "\nagent-client-protocol ", "\ntokio "):
            self.assertIn(owner, notices)
        self.assertEqual(
            self.check("desktop-file-validate", share / "applications/oriel.desktop"), ""
        )
        self.check(
            "appstreamcli", "validate", "--no-net", share / f"metainfo/{APP_ID}.metainfo.xml"
        )

    def test_the_macos_bundle_names_files_that_it_has(self) -> None:
        self.check("tar", "-xf", self.make("app", *RELEASE))
        contents = self.out / "Oriel.app/Contents"
        info = plistlib.loads((contents / "Info.plist").read_bytes())
        self.assertEqual(info["CFBundleIdentifier"], "io.github.example-owner.Oriel")
        self.assert_replays(contents / "MacOS" / info["CFBundleExecutable"])
        icons = self.check("icns2png", "--list", contents / "Resources" / info["CFBundleIconFile"])
        self.assertIn("512x512", icons)

    def test_recipes_carry_the_checksums_of_the_files_that_they_name(self) -> None:
        for target in ("x86_64-unknown-linux-gnu.tar.gz", "aarch64-unknown-linux-gnu.tar.gz"):
            (self.out / f"oriel-{VERSION}-{target}").write_text(target)
        (self.out / f"oriel-{VERSION}-x86_64-pc-windows-msvc.zip").write_text("windows")
        self.make("recipes", *RELEASE)
        self.check("sha256sum", "--check", "SHA256SUMS")

        downloads = f"https://github.com/Example-Owner/oriel/releases/download/v{VERSION}/"
        recipes = "".join(path.read_text() for path in self.out.glob("*.[ry]*"))
        self.assertNotRegex(recipes, PLACEHOLDER)
        named = re.findall(rf'"{re.escape(downloads)}(.+)"\n.*256:? "(\w+)"', recipes)
        self.assertEqual(len(named), 4)
        for name, checksum in named:
            actual = hashlib.sha256((self.out / name).read_bytes()).hexdigest()
            self.assertEqual(checksum.lower(), actual)

        manifest = json.loads(self.check("flatpak-builder", "--show-manifest", f"{APP_ID}.yml"))
        self.assertIn("--talk-name=org.freedesktop.Flatpak", manifest["finish-args"])
        self.assertIn("--talk-name=org.freedesktop.Notifications", manifest["finish-args"])
        self.check("rubocop", "--config", PACKAGING / "homebrew/.rubocop.yml", "oriel.rb")

    def test_a_local_build_names_no_address(self) -> None:
        metainfo = Origin(None).fill("linux/metainfo.xml", DATE="2000-01-01")
        self.assertNotRegex(metainfo, "http|None|@")


if __name__ == "__main__":
    unittest.main()
