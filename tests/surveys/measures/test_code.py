import time

import pytest

from surveys.measures import code
from surveys.tasks import task_kinds

FILES = {
    "own_task/__init__.py": "from . import counting",
    "own_task/counting.py": "def count():\n    import own_helpers.words\n    import own_library",
    "own_task/stop_words.txt": "the",
    "own_helpers/__init__.py": "",
    "own_helpers/words.py": "from .deep.rules import RULE",
    "own_helpers/deep/__init__.py": "",
    "own_helpers/deep/rules.py": "RULE = 1",
    "own_helpers/unused.py": "",
    "site-packages/own_library.py": "raise SystemExit('Nothing is run.')",
    "site-packages/own_library-1.0.dist-info/RECORD": "",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    return tmp_path


def digest(started_ago=0):
    return code.digest_of(["own_task"], "own_task", time.time() - started_ago)


@pytest.mark.parametrize("name", [name for name in FILES if not name.startswith("site-packages")])
def test_the_hash_follows_the_tasks_files_and_what_they_import(folder, name):
    before = digest()
    (folder / name).write_text(FILES[name] + "\n# Corrected")
    assert (digest() == before) == (name == "own_helpers/unused.py")


def test_the_hash_follows_a_librarys_version(folder):
    before, libraries = digest(), folder / "site-packages"
    (libraries / "own_library-1.0.dist-info").rename(libraries / "own_library-1.1.dist-info")
    assert digest() != before


def test_a_process_that_started_before_a_change_shares_no_hash(folder):
    assert digest() == digest() != digest(started_ago=60)


def test_a_shipped_task_reaches_its_shared_code():
    sources, libraries = code._reached_from([type(task_kinds()["post_editing"]).__module__])
    assert {"stimuli.scoring.ter", "surveys.tasks.editor.replay", "surveys.events"} <= sources.keys()
    assert any(path.name.startswith("sacrebleu-") for path in libraries)
