import pytest

pytest.register_assert_rewrite("docs.terminal", "docs.rehearsal")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Each reader starts in an empty folder, with no robot's key."""
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SUREFOOT_KEYS", str(tmp_path / "keys"))
