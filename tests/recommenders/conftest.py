import pytest

from recspread.recommenders.planted import planted_tastes


@pytest.fixture
def tastes():
    return planted_tastes()
