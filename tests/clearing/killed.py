"""Clear or undo, and die as by `kill -9` just before the Nth step on the disk: python killed.py N ACTION..."""

import errno
import os
import shutil
import sys

import lookalike
from lookalike.store.journal import Journal

steps_left, action, folder, destination, disks = int(sys.argv[1]), *sys.argv[2:]


def mortal(work):
    def step(*arguments, **options):
        global steps_left
        steps_left -= 1
        if steps_left == 0:
            os._exit(9)
        return work(*arguments, **options)

    return step


def within_one_directory(work):
    def step(source, target):
        if os.path.dirname(source) != os.path.dirname(target):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        work(source, target)

    return step


def copy_in_halves(source, target):
    target.write(source.read(100))
    target.flush()
    mortal(target.write)(source.read())


if disks == "two":
    os.link, os.rename = map(within_one_directory, (os.link, os.rename))
os.link, os.rename, os.unlink, os.fsync = map(mortal, (os.link, os.rename, os.unlink, os.fsync))
Journal.settle, Journal.erase, shutil.copyfileobj = mortal(Journal.settle), mortal(Journal.erase), copy_in_halves

with lookalike.Index() as index:
    if action == "undo":
        index.undo()
    else:
        index.clear(
            index.duplicates(folder),
            trash=destination == "trash",
            move_to=None if destination == "trash" else destination,
        )
