import pytest
from lab import Lab

LABS = [Lab(pixels, sleep) for pixels in (False, True) for sleep in (True, False)]


@pytest.fixture(scope="session", params=LABS, ids=str)
def lab(request):
    """Metres with y up and pixels with y down, with sleep on and off."""
    return request.param
