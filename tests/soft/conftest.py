import pytest
from tests.physics.lab import Lab

LABS = [Lab(pixels, sleep) for pixels in (False, True) for sleep in (True, False)]


@pytest.fixture(scope="session", params=LABS, ids=str)
def lab(request):
    """Metres and pixels, with sleep on and off."""
    return request.param


@pytest.fixture(scope="session", params=[lab for lab in LABS if lab.sleep], ids=str)
def units(request):
    """Metres and pixels."""
    return request.param


@pytest.fixture(scope="session")
def metres():
    return LABS[0]
