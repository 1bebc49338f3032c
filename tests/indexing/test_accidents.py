import os
import random
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest
from PIL import Image

import lookalike
from lookalike.indexing import pipeline, reader
from lookalike.pictures import opening
from tests.support import COMMAND, HERE, Fragile, Slow, blotches, eventually, fill, run, running

# Commits come often, and the process says when it starts to work, so that a kill lands in the thick of it.
INDEXER = """
import sys, lookalike
from lookalike.indexing import indexer, survey
indexer._COMMIT_SECONDS, survey._CHANGES_A_COMMIT = 0.01, 50
print(flush=True)
with lookalike.Index(sys.argv[1]) as index:
    index.update(sys.argv[2], method=["blend", "cah"], workers=1)
"""


def answers(index):
    return [index.search(blotches(seed), top=1000, method=method) for seed in (1, 2) for method in ("blend", "cah")]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A folder, what an undisturbed index of it answers, and how long that took to build."""
    folder = tmp_path_factory.mktemp("many")
    fill(folder, 500)
    path = tmp_path_factory.mktemp("undisturbed")
    with running(sys.executable, "-c", INDEXER, path, folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        started = time.monotonic()
        process.wait()
        seconds = time.monotonic() - started
    with lookalike.Index(path) as index:
        return folder, answers(index), seconds


def test_a_kill_at_any_moment_loses_only_unfinished_work(many, tmp_path):
    folder, expected, seconds = many
    dice, kept = random.Random(0), []
    for moment in range(20):
        path = tmp_path / f"index{moment}"
        with running(
            sys.executable, "-c", INDEXER, path, folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            process.stdout.readline()
            time.sleep(seconds * (moment + dice.random()) / 20)
        with lookalike.Index(path) as index:
            kept.append(len(index))
            assert index.update(folder, method=["blend", "cah"], executor=HERE).decoded == 500 - kept[-1]
            assert answers(index) == expected
    assert min(kept) < 500


def test_workers_end_when_their_parent_is_killed(folder):
    fill(folder, 400)
    script = "import sys, lookalike, tests.support as s; lookalike.Index().update(sys.argv[1], method=s.Slow())"
    with (
        running(sys.executable, "-c", script, folder, stderr=subprocess.DEVNULL) as process,
        lookalike.Index() as index,
    ):
        eventually(lambda: len(index))
        children = psutil.Process(process.pid).children()
        process.kill()
        assert children
        eventually(lambda: all(not child.is_running() or child.status() == "zombie" for child in children))
        assert 0 < index.update(folder, method=Slow(), workers=4).decoded < 400


def test_ctrl_c_ends_quietly_and_keeps_the_work_so_far(folder, index):
    fill(folder, 300)
    command = [*COMMAND, "index", folder, "--method", "keypoints", "--method", "cah:sectors=360", "--workers", 1]
    for path in folder.iterdir():
        Image.effect_noise((256, 256), 60).save(path)
    with running(*command, stderr=subprocess.PIPE, start_new_session=True) as process:
        eventually(lambda: len(index))
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)
    assert 0 < len(index) < 300


@pytest.mark.parametrize("limit", [20_000, 150_000, 400_000])
def test_a_full_disk_gives_one_line_and_the_next_run_goes_on(many, limit):
    folder, expected, _ = many
    done = run("index", folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert (done.returncode, done.err.count("\n"), "not full" in done.err) == (2, 1, True)
    with lookalike.Index() as index:
        index.update(folder, method=["blend", "cah"], executor=HERE)
        assert answers(index) == expected


@pytest.mark.parametrize(("trouble", "reason"), [("crash", "crashed"), ("hang", "hung"), ("raise", "ZeroDivision")])
def test_a_crash_or_a_hang_costs_that_one_file(index, folder, monkeypatch, trouble, reason):
    monkeypatch.setattr(pipeline, "PATIENCE_SECONDS", 3.0)
    fill(folder, 60)
    blotches(0, (13, 13)).save(folder / "0030 poison.png")
    report = index.update(folder, method=Fragile(trouble=trouble))
    assert [(path.name, reason in why) for path, why in report.skipped] == [("0030 poison.png", True)]
    assert len(index) == 60


def test_a_worker_killed_from_outside_costs_nothing(index, folder):
    fill(folder, 60)
    killed = []

    def kill_one(step):
        if step.stage == "Describing" and step.done and not killed:
            killed.append(next(child for child in psutil.Process().children() if "popen_loky" in str(child.cmdline())))
            killed[0].kill()

    assert (index.update(folder, method=Slow(), progress=kill_one).skipped, len(index), len(killed)) == ([], 60, 1)


def test_huge_pictures_are_decoded_with_nothing_else_running(index, folder, monkeypatch):
    monkeypatch.setattr(opening, "HUGE_PIXELS", 10_000)
    fill(folder, 6, suffix=".png")
    for name in ("0002 a.png", "0002 b.png"):
        blotches(len(list(folder.iterdir())), (200, 200)).save(folder / name)
    calls, call = [], reader.Reader.__call__
    monkeypatch.setattr(reader.Reader, "__call__", lambda *given: (calls.append(given[1:]), call(*given))[1])
    assert index.update(folder, executor=HERE).added == 8
    assert [(len(paths), alone) for paths, alone in calls[-3:]] == [(1, False), (1, True), (1, True)]


def test_two_indexers_and_a_searcher_at_once(many, tmp_path):
    folder, expected, _ = many
    command = [sys.executable, "-c", INDEXER, tmp_path / "index", folder]
    with running(*command) as first, running(*command) as second, lookalike.Index() as index:
        sizes = []
        while first.poll() is None or second.poll() is None:
            sizes.append(len(index.search(blotches(1), top=1000)))
        assert (first.returncode, second.returncode, sizes) == (0, 0, sorted(sizes))
        assert answers(index) == expected


def test_a_script_needs_no_main_guard(examples, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import lookalike\nprint(lookalike.Index().update({str(examples)!r}).added)")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("39\n", "")
