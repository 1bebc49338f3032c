"""The one facade, a file for each kind of job. It takes a job through its steps; the algorithms live below it."""

from lookalike.index.browsing import Browsing
from lookalike.index.deciding import Deciding
from lookalike.index.relating import Relating
from lookalike.index.searching import Searching
from lookalike.index.updating import Updating


class Index(Updating, Searching, Relating, Deciding, Browsing):
    """An index of any number of folders. Threads and processes may share it.

    Wherever a method takes `folder`, that is a folder or a file, a list of those or of results, or None for the
    whole index. The keywords `taken`, `camera` and `min_side` filter what it holds.
    """
