import pytest

pytest.register_assert_rewrite("services.lab")

from services.lab import Lab  # noqa: E402


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    lab.close()
