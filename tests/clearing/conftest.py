import pytest

from tests.libraries import groups_of


@pytest.fixture
def judged(index, tmp_path):
    def judge(first, second, **options):
        """The keeper's letter, or None without a group; and the reason if the other is held."""
        answers = []
        for order in (1, -1):
            files = dict([("a.jpg", first), ("b.jpg", second)][::order])
            groups = groups_of(index, tmp_path / f"pair{len(list(tmp_path.iterdir()))}", files, **options)
            answers.append((groups[0].keep.stem, "".join(groups[0].held.values())) if groups else (None, ""))
        return answers

    return judge
