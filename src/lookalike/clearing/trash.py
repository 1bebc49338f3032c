"""The trash. The freedesktop one is two plain folders, so we fill it ourselves and know where each file went."""

import contextlib
import datetime
import errno
import functools
import os
import stat
import sys
import urllib.parse
from pathlib import Path

IS_FREEDESKTOP = sys.platform not in ("darwin", "win32")


def folder_for(path: Path) -> Path:
    """The `files` folder of the trash on this file's disk."""
    device, home = path.parent.stat().st_dev, _home_trash()
    if next(place for place in (home, *home.parents) if place.exists()).stat().st_dev == device:
        return home / "files"
    top = [place for place in path.parents if place.exists() and place.stat().st_dev == device][-1]
    shared = top / ".Trash"
    is_shared = shared.is_dir() and not shared.is_symlink() and shared.stat().st_mode & stat.S_ISVTX
    return (shared / str(os.getuid()) if is_shared else top / f".Trash-{os.getuid()}") / "files"


def label_of(trashed: Path) -> Path:
    return trashed.parent.with_name("info") / f"{trashed.name}.trashinfo"


def write_label(trashed: Path, source: Path) -> None:
    """What a file manager needs to show the file and to restore it."""
    trash = trashed.parent.parent
    try:
        for folder in (trash, trash / "files", trash / "info"):
            folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(error.errno, f"its trash {trash} cannot be used ({error.strerror}); use --move-to") from error
    origin = source if trash == _home_trash() else source.relative_to(_top_of(trash))
    with label_of(trashed).open("x") as label:
        label.write(f"[Trash Info]\nPath={urllib.parse.quote(os.fsencode(origin))}\n")
        label.write(f"DeletionDate={datetime.datetime.now().isoformat(timespec='seconds')}\n")


class Contents:
    """Finds trashed files by where they came from, for moves whose destination was not recorded."""

    def __init__(self) -> None:
        self._origins = functools.cache(_origins)

    def from_(self, source: Path) -> list[Path]:
        with contextlib.suppress(OSError):
            return self._origins(folder_for(source)).get(source, [])
        return []


def send_to_system_trash(path: Path) -> None:
    from send2trash import send2trash

    # Where a drive has no recycle bin, Windows deletes outright and says nothing.
    drive = path.parent.resolve().anchor
    if os.name == "nt" and (drive.startswith("\\\\") or not os.path.isdir(os.path.join(drive, "$RECYCLE.BIN"))):
        raise OSError(errno.ENOTSUP, "its drive has no recycle bin; use --move-to")
    send2trash(path)


def _origins(files: Path) -> dict[Path, list[Path]]:
    found: dict[Path, list[Path]] = {}
    for label in files.with_name("info").glob("*.trashinfo"):
        for line in label.read_bytes().splitlines():
            if line.startswith(b"Path="):
                origin = _top_of(files.parent) / os.fsdecode(urllib.parse.unquote_to_bytes(line[5:]))
                found.setdefault(origin, []).append(files / label.stem)
    return found


def _top_of(trash: Path) -> Path:
    return trash.parent.parent if trash.parent.name == ".Trash" else trash.parent


def _home_trash() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME", ""))  # which counts only if it is absolute
    return (data if data.is_absolute() else Path.home() / ".local/share") / "Trash"
