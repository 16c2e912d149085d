"""Wraps a built binary: as a Debian package, an archive or a macOS bundle."""

from __future__ import annotations

import gzip
import hashlib
import os
import shutil
import struct
import sys
import tarfile
import zipfile
from email.utils import format_datetime
from pathlib import Path

from project import PACKAGING, ROOT, VERSION, Origin, host_target, licences, run, source_date, write

ICONS = ROOT / "assets" / "icon"
COMPLETIONS = {
    "bash": "bash-completion/completions/oriel",
    "fish": "fish/vendor_completions.d/oriel.fish",
    "zsh": "zsh/site-functions/_oriel",
}
# The entries of an .icns file that hold a PNG, by its width.
ICNS_TYPES = {64: b"ic12", 128: b"ic07", 256: b"ic08", 512: b"ic09", 1024: b"ic10"}


def png_icons() -> dict[int, Path]:
    """The icons by their width, which a PNG holds at this place."""
    return {int.from_bytes(p.read_bytes()[16:20]): p for p in sorted(ICONS.glob("*.png"))}


def add_manuals(binary: Path, share: Path) -> None:
    run(binary, "manual", share / "man" / "man1")
    for shell, place in COMPLETIONS.items():
        write(share / place, run(binary, "completions", shell))
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*")]:
        if page.is_file():
            write(share / "doc" / "oriel" / page.relative_to(ROOT), page.read_bytes())
    write(share / "doc" / "oriel" / "copyright", licences())


def add_desktop_entry(origin: Origin, share: Path) -> None:
    write(share / "applications" / "oriel.desktop", origin.fill("linux/oriel.desktop"))
    metainfo = origin.fill("linux/metainfo.xml", DATE=source_date().date().isoformat())
    write(share / "metainfo" / f"{origin.app_id}.metainfo.xml", metainfo)
    theme = share / "icons" / "hicolor"
    write(theme / "scalable" / "apps" / "oriel.svg", (ICONS / "oriel.svg").read_bytes())
    for size, icon in png_icons().items():
        write(theme / f"{size}x{size}" / "apps" / "oriel.png", icon.read_bytes())


def install(binary: Path, origin: Origin, prefix: Path, window: bool = True) -> None:
    """Lays everything out as it belongs under /usr or ~/.local."""
    write(prefix / "bin" / binary.name, binary.read_bytes(), 0o755)
    add_manuals(binary, prefix / "share")
    if window and sys.platform == "linux":
        add_desktop_entry(origin, prefix / "share")


def files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def pack(folder: Path, stem: Path) -> Path:
    """Archives `folder`, with nothing of the machine that built it."""
    date = source_date()
    if sys.platform == "win32":
        path = stem.with_name(f"{stem.name}.zip")
        with zipfile.ZipFile(path, "w") as archive:
            for file in files(folder):
                name = file.relative_to(folder.parent).as_posix()
                member = zipfile.ZipInfo(name, date.timetuple()[:6])
                archive.writestr(member, file.read_bytes(), zipfile.ZIP_DEFLATED)
        return path

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
        member.mtime = int(date.timestamp())
        return member

    path = stem.with_name(f"{stem.name}.tar.gz")
    with gzip.GzipFile(path, "wb", 6, mtime=0) as out, tarfile.open(None, "w", out) as tar:
        tar.add(folder, folder.name, filter=anonymous)
    return path


def archive(binary: Path, origin: Origin, work: Path, out: Path, window: bool) -> Path:
    name = f"oriel{'' if window else '-headless'}-{VERSION}-{host_target()}"
    install(binary, origin, work / name, window)
    return pack(work / name, out / name)


def bundle(binary: Path, origin: Origin, work: Path, out: Path) -> Path:
    contents = work / "Oriel.app" / "Contents"
    write(contents / "MacOS" / "oriel", binary.read_bytes(), 0o755)
    write(contents / "Info.plist", origin.fill("macos/Info.plist", BUNDLE_ID=bundle_id(origin)))
    add_manuals(binary, contents / "Resources")
    icons = [(ICNS_TYPES[n], p.read_bytes()) for n, p in png_icons().items() if n in ICNS_TYPES]
    entries = b"".join(kind + struct.pack(">I", 8 + len(png)) + png for kind, png in icons)
    header = b"icns" + struct.pack(">I", 8 + len(entries))
    write(contents / "Resources" / "oriel.icns", header + entries)
    if sys.platform == "darwin":
        run("codesign", "--force", "--sign", "-", contents.parent)
    return pack(contents.parent, out / f"Oriel-{VERSION}-{host_target()}.app")


def bundle_id(origin: Origin) -> str:
    """Apple allows hyphens in an id and no underscores, the other way round from Flatpak."""
    return origin.app_id.replace("._", ".").replace("_", "-")


def debian(binary: Path, origin: Origin, work: Path, out: Path, maintainer: str) -> Path:
    root = work / "root"
    usr, control = root / "usr", root / "DEBIAN"
    install(binary, origin, usr)
    run("strip", "--remove-section=.comment", "--remove-section=.note", usr / "bin" / "oriel")
    shutil.move(usr / "share/zsh/site-functions", usr / "share/zsh/vendor-completions")

    # Debian sorts a version with a tilde before the same version without it.
    version, date = VERSION.replace("-", "~"), source_date()
    about = {"DEBIAN_VERSION": version, "MAINTAINER": maintainer, "DATE": format_datetime(date)}
    doc = usr / "share" / "doc" / "oriel"
    (doc / "copyright").rename(doc / "licences")
    mit = (ROOT / "LICENSE-MIT").read_text()
    write(doc / "copyright", origin.fill("debian/copyright", YEAR=str(date.year), MIT=mit))
    write(doc / "changelog", origin.fill("debian/changelog", **about))
    for path in [doc / "changelog", doc / "licences", *files(usr / "share" / "man")]:
        write(path.with_name(f"{path.name}.gz"), gzip.compress(path.read_bytes(), mtime=0))
        path.unlink()

    # dpkg-shlibdeps works only inside what looks like a source package.
    control.mkdir()
    write(work / "debian" / "control", "Source: oriel\n\nPackage: oriel\nArchitecture: any\n")
    linked = run("dpkg-shlibdeps", "-O", usr / "bin" / "oriel", cwd=work).strip().partition("=")[2]
    architecture = run("dpkg", "--print-architecture").strip()
    size = str(sum(-(-file.stat().st_size // 1024) for file in files(usr)))
    about |= {"ARCHITECTURE": architecture, "LINKED": linked, "SIZE": size}
    write(control / "control", origin.fill("debian/control", **about))
    for script in ("postinst", "prerm"):
        write(control / script, (PACKAGING / "debian" / script).read_bytes(), 0o755)
    sums = [f"{hashlib.md5(f.read_bytes()).hexdigest()}  {f.relative_to(root)}" for f in files(usr)]
    write(control / "md5sums", "\n".join(sums) + "\n")

    path = out / f"oriel_{version}_{architecture}.deb"
    os.environ["SOURCE_DATE_EPOCH"] = str(int(date.timestamp()))
    run("dpkg-deb", "--root-owner-group", "--build", root, path)
    return path
