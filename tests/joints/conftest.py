import pytest
from lab import Lab

LABS = [Lab(pixels, sleep) for pixels in (False, True) for sleep in (True, False)]


@pytest.fixture(scope="session", params=LABS, ids=str)
def lab(request):
    """Metres and pixels, with sleep on and off. It holds no state, so Hypothesis may reuse it."""
    return request.param


@pytest.fixture(scope="session", params=[lab for lab in LABS if lab.sleep], ids=str)
def sleepy_lab(request):
    """Metres and pixels, with sleep on."""
    return request.param
