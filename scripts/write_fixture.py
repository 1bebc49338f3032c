"""Write the small index that every later release must open whole. Run it once for each new format.

python -m scripts.write_fixture
"""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

from lookalike import Index
from lookalike.clearing.review import Choice
from lookalike.store.database import CATALOGUE_NAME, FORMAT
from lookalike.store.selection import Selection
from scripts.draw_examples import draw_all

TARGET = Path(__file__).parent.parent / f"tests/store/released/format-{FORMAT}.sqlite"
PATH_COLUMNS = {
    "roots": ["path"],
    "directories": ["path"],
    "dismissed_files": ["path"],
    "decisions": ["path"],
    "moves": ["source", "destination", "keeper"],
}


def write_index(place: Path) -> Path:
    draw_all(pictures := place / "pictures")
    (pictures / "empty.jpg").touch()
    shutil.copy(pictures / "forest/forest-1.jpg", pictures / "forest/spare.jpg")
    with Index(place / "index") as index:
        index.update(pictures, method=["blend", "cah", "moments", "colors", "keypoints"], exclude="*.tmp")
        index.clear(index.duplicates(pictures / "forest"), move_to=place / "spare")
        index.dismiss(pictures / "harbor/harbor-1.jpg", pictures / "harbor/harbor-1-small.jpg")
        index.update(pictures)
        review = index.review(Selection.of(pictures / "city"), "edited")
        review.decide([Choice(one.id, one.group.files[-1].id, {}) for one in review.groups()])
        return index.path / CATALOGUE_NAME


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        place = Path(temporary).resolve()
        with contextlib.closing(sqlite3.connect(write_index(place), isolation_level=None)) as connection:
            for table, column in ((table, one) for table, columns in PATH_COLUMNS.items() for one in columns):
                # As if it had all been in /.
                connection.execute(f"UPDATE {table} SET {column} = substr({column}, ?)", [len(os.fsencode(place)) + 1])
            TARGET.parent.mkdir(exist_ok=True)
            connection.execute("VACUUM INTO ?", [str(TARGET)])
