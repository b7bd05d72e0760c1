from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """Put the real-time tests first, so that one worker waits on them while the others compute."""
    items.sort(key=lambda item: item.path.parent.name != "hil")
