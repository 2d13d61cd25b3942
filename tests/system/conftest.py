import pytest
from browser import Browser

pytest.register_assert_rewrite("services.lab")

from services.lab import Lab  # noqa: E402


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    lab.close()


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def page(chromium):
    yield chromium
    assert chromium.seen("Runtime.exceptionThrown") == []
    assert chromium.seen("Log.entryAdded") == []
    assert len(chromium.seen("Network.requestWillBeSent")) == 1
    chromium.evaluate("localStorage.clear()")
