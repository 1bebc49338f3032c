"""Videos with the same bytes. They are never decoded, and only those whose sizes agree are hashed."""

import contextlib

from lookalike.pictures.read import digest_of_file
from lookalike.progress import OnProgress, Progress
from lookalike.store.records import File, as_on_disk
from lookalike.store.selection import SelectedFiles
from lookalike.store.videos import Videos


def repeated_videos(selected: SelectedFiles, progress: OnProgress) -> dict[int, list[File]]:
    """The files with each content. A video has no content id, so it goes by the negative of one file's."""
    stored, by_size = Videos(selected), dict[int, list[File]]()
    for file in stored.files():
        by_size.setdefault(file.size, []).append(file)
    alike = [present for files in by_size.values() if files[1:] and len(present := as_on_disk(files)) > 1]
    files, by_digest = [file for files in alike for file in files], dict[bytes, list[File]]()
    for done, file in enumerate(files, 1):
        with contextlib.suppress(OSError):
            if not (digest := file.digest):
                stored.remember(file, digest := digest_of_file(file.path))
            by_digest.setdefault(digest, []).append(file._replace(digest=digest))
        progress(Progress("Hashing videos", done, len(files)))
    twins = (files for files in by_digest.values() if files[1:])
    return {-files[0].id: [file._replace(content=-files[0].id) for file in files] for files in twins}
