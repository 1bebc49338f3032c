import io
import logging
import os
import random
import resource
import signal
import subprocess
import sys
import time
from unittest import mock

import psutil
import pytest
from PIL import Image

import lookalike
from lookalike.indexing import pipeline, reader
from lookalike.indexing.workers import Workers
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
def test_a_crash_or_a_hang_costs_that_one_file_in_that_one_method(index, folder, monkeypatch, trouble, reason):
    monkeypatch.setattr(pipeline, "PATIENCE_SECONDS", 1.0)
    fill(folder, 60)
    blotches(0, (13, 13)).save(folder / "0030 poison.png")
    report = index.update(folder, method=["blend", fragile := Fragile(trouble=trouble)])
    assert [(path.name, reason in why, "fragile" in why) for path, why in report.skipped] == [
        ("0030 poison.png", True, True)
    ]
    found = [len(index.search(blotches(0), method=method, top=99)) for method in ("blend", fragile)]
    assert (len(index), found, index.update(folder).skipped) == (61, [61, 60], [])
    assert [index.update(folder, method=fragile, retry=retry).decoded for retry in (False, True)] == [0, 1]


def test_a_method_that_crashes_in_a_search_takes_no_picture_away_and_its_last_words_are_logged(index, folder, caplog):
    fill(folder, 3)
    blotches(0, (13, 13)).save(folder / "poison.png")
    index.update(folder, executor=HERE)
    with caplog.at_level(logging.INFO, "lookalike"):
        assert (len(index.search(blotches(0), method=Fragile())), len(index.search(blotches(0)))) == (3, 4)
    assert all(words in caplog.text for words in ("Fatal Python error: Aborted", "crashed on", "poison.png"))


def test_the_watchdog_times_a_file_and_not_a_batch(index, folder, monkeypatch, caplog):
    monkeypatch.setattr(pipeline, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(pipeline, "_batches", lambda jobs, *limits: iter([list(jobs)]))
    fill(folder, 80)
    with caplog.at_level(logging.INFO, "lookalike"):
        assert index.update(folder, method=Slow(), workers=1).added == 80
    assert "Timeout" not in caplog.text


def test_a_file_that_is_slow_to_open_is_tried_again(index, folder, monkeypatch):
    """A FIFO that takes a picture's place after the walk blocks as a sleeping drive does."""
    monkeypatch.setattr(pipeline, "PATIENCE_SECONDS", 0.3)
    (sleeping,) = fill(folder / "drive", 1)

    def fall_asleep(step):
        if step.stage == "Describing" and not step.done:
            (folder / "drive").rename(folder / ".awake")
            (folder / "drive").mkdir()
            os.mkfifo(sleeping)

    assert index.update(folder, progress=fall_asleep).skipped == [(sleeping, "its drive did not answer in time")]
    sleeping.unlink()
    (folder / ".awake").replace(folder / "drive")
    assert (index.update(folder).added, len(index)) == (1, 1)


def test_retry_tries_every_skipped_file_again(index, folder, monkeypatch):
    fill(folder, 2)
    with monkeypatch.context() as patch:
        patch.setattr(reader, "decode_at", mock.Mock(side_effect=lookalike.PictureError("its decoder hung")))
        assert len(index.update(folder, executor=HERE).skipped) == 2
    assert run("index", folder).returncode == 2
    done = run("index", folder, "--retry", "--verbose")
    assert (done.out.startswith("2 pictures: 2 added"), "Describing 2 files for blend" in done.err) == (True, True)


def test_a_cpu_quota_counts(monkeypatch):
    files = {"/sys/fs/cgroup/cpu.max": "100000 100000"}
    exists, opened = os.path.exists, open
    monkeypatch.setattr(os.path, "exists", lambda path: path in files or exists(path))
    monkeypatch.setattr(
        "builtins.open",
        lambda path, *more, **named: io.StringIO(files[path]) if path in files else opened(path, *more, **named),
    )
    assert Workers().count == 1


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


def test_a_worker_that_holds_a_large_model_is_not_taken_for_a_leak():
    def load_a_model():
        sys.model = b"x" * 400_000_000
        time.sleep(1.1)  # loky looks once a second
        return os.getpid()

    workers = Workers(1)
    workers.warm_up()
    try:
        assert workers.submit(load_a_model).result() == workers.submit(os.getpid).result()
    finally:
        workers.stop()
