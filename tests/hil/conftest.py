import pytest


@pytest.fixture(autouse=True)
def key_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SUREFOOT_KEYS", str(tmp_path / "keys"))
