import pytest
from tests.physics.lab import Lab

LABS = [Lab(pixels, sleep) for pixels in (False, True) for sleep in (True, False)]


@pytest.fixture(scope="session", params=LABS, ids=str)
def lab(request):
    """Metres and pixels, with sleep on and off."""
    return request.param
