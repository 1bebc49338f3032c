import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lookalike
from lookalike import LookalikeError, UsageError
from lookalike.methods import distances, get_method
from lookalike.methods.embedding import unit
from lookalike.methods.networks.siglip import RELEASE
from lookalike.ranking.query import Query
from tests.support import HERE, blotches, run

SEMANTIC = get_method("semantic")
COREL = {"beach": (101, 114), "bus": (300, 305, 312, 320), "elephant": (500, 510), "horse": (700, 750), "rose": (600,)}


@pytest.fixture(scope="module")
def model():
    """Only CI downloads it by itself."""
    if not (os.environ.get("LOOKALIKE_NO_SKIPS") or all(map(RELEASE.at_hand, RELEASE.files))):
        pytest.skip("SigLIP 2 takes 1.5 GB; one search with --text downloads it")
    return [RELEASE.file(name) for name in RELEASE.files]


@pytest.fixture(scope="module")
def library(model, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    for subject, numbers in COREL.items():
        for number in numbers:
            shutil.copyfile(data / f"corel1000/{number}.jpg", folder / f"{subject} {number}.jpg")
    with lookalike.Index(tmp_path_factory.mktemp("semantic")) as index:
        index.update(folder, method="semantic", executor=HERE)
        yield index, folder


def subjects(matches):
    return [match.path.name.split()[0] for match in matches]


def test_both_towers_agree_with_transformers(model):
    """The fixture is what transformers gave for this picture and text; benchmarks/torch_peer.py computes it."""
    picture, text = np.load(Path(__file__).with_name("siglip_of_blotches_0_and_a_text.npy"))
    assert lookalike.describe(blotches(0, (224, 224)), "semantic") @ picture > 0.95
    assert SEMANTIC.describe_text("Ein Hund am Strand") @ text > 0.995


def test_words_in_any_language_find_their_subject_and_scores_mean_something(library):
    index, _ = library
    for text in ("an elephant", "Elefant", "ELEFANTE", "大象"):
        assert subjects(index.search(text=text, top=2)) == ["elephant"] * 2
    assert set(subjects(index.search(text="horses in a meadow", min_score=0.5))) == {"horse"}
    assert index.search(text="a laptop on a desk", min_score=0.5) == []
    assert index.search(text="caf\xe9  terrace") == index.search(text=" Cafe\u0301 terrace")


def test_each_term_of_a_mixed_query_counts(library):
    index, folder = library
    beach, horse = folder / "beach 101.jpg", folder / "horse 700.jpg"
    assert set(subjects(index.search(beach, text="horses in a meadow", top=3))) == {"beach", "horse"}
    assert subjects(index.search(text="an animal", not_text="an elephant", top=2)) == ["horse"] * 2
    assert subjects(index.search(text="an animal", not_text="a horse", top=2)) == ["elephant"] * 2
    assert subjects(index.search(text="an animal", unlike=horse, top=2)) == ["elephant"] * 2
    assert subjects(index.search(text="an animal", like=horse, top=1)) == ["horse"]
    assert index.search(text="a bus", min_side=2000) == []


def test_the_command_and_the_server_choose_the_method_and_need_no_network(library, serve):
    index, folder = library
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    done = run("search", "--text", "a rose", folder, "--top", 1, "--paths", "--index", index.path, env=offline)
    assert (done.out, done.err) == (f"{folder / 'rose 600.jpg'}\n", "")
    with serve(folder, "--index", index.path) as client:
        answer = client.get("/api/search", params={"text": "an animal", "not_text": "a horse", "top": 1})
    assert answer.json()["matches"][0]["name"].startswith("elephant")


def test_the_official_files_in_a_folder_have_the_same_key(model, tmp_path):
    for path, name in zip(model, RELEASE.files, strict=True):
        (tmp_path / name).symlink_to(path)
    assert get_method(f"semantic:model={tmp_path}").key == SEMANTIC.key


def test_a_folder_without_the_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("LOOKALIKE_CACHE", str(tmp_path / "cache"))
    with pytest.raises(LookalikeError, match="cannot read the model"):
        lookalike.describe(blotches(0), f"semantic:model={tmp_path}")
    (tmp_path / "model.safetensors").write_text("words")
    with pytest.raises(LookalikeError, match="does not hold SigLIP 2"):
        lookalike.describe(blotches(0), f"semantic:model={tmp_path}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a dog on a beach", "."], "--text"),
        (["a dog", ".", "--method", "semantic"], "--text"),
        (["--text", "dog", "nowhere"], "check the path"),
        (["--text", " ", "."], "some words"),
        (["--text", "dog", ".", "--method", "blend"], "cannot search by text"),
        (["--not-text", "dog", "."], "name a query picture"),
        (["--text", "dog", "--color", "red"], "not both"),
    ],
)
def test_a_bad_query_starts_no_download(examples, tmp_path, arguments, message):
    nothing_at_hand = {"LOOKALIKE_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = run("search", *arguments, cwd=examples, env=os.environ | nothing_at_hand)
    assert (done.returncode, message in done.err, (tmp_path / "cache").exists()) == (2, True, False)


@pytest.mark.parametrize("text", ["x" * 1001, ["x"] * 17, "\udc80", b"dog", [3]])
def test_what_is_no_text_is_refused(text):
    with pytest.raises(UsageError, match="text"):
        Query.for_search(text=text)


@given(st.integers(0, 1000), st.booleans())
def test_packing_keeps_cosines_though_a_few_components_are_large(seed, is_compiled):
    vectors = np.random.default_rng(seed).normal(size=(20, 768)) * np.r_[20, 10, np.ones(766)].astype(np.float32)
    vectors = np.array([unit(one.clip(-25, 25)) for one in vectors])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distances, "_COMPILE_AFTER_BYTES", 0 if is_compiled else np.inf)
        likeness = SEMANTIC.text_likeness(vectors[0], np.array([SEMANTIC.pack(one) for one in vectors]))
    assert np.abs(likeness - vectors @ vectors[0]).max() < 0.008
