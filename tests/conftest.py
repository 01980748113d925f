"""Settings for every test, which are repeatable and silent, and the units they run in."""

import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from lab import Lab

os.environ["SDL_AUDIODRIVER"] = "dummy"

# No limits on time: an example may have to wait for a kernel to compile.
settings.register_profile(
    "carom",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("carom")
# Hypothesis also tries the constants of whichever modules are loaded, with no setting against it.
# The examples would then depend on the order of the tests.
providers._get_local_constants = lambda: providers._local_constants

LABS = [Lab(pixels, sleep) for pixels in (False, True) for sleep in (True, False)]


@pytest.fixture(scope="session", params=LABS, ids=str)
def lab(request):
    """Metres and pixels, with sleep on and off. It holds no state, so Hypothesis may reuse it."""
    return request.param


@pytest.fixture(scope="session", params=[lab for lab in LABS if lab.sleep], ids=str)
def sleepy_lab(request):
    """Metres and pixels, with sleep on."""
    return request.param


@pytest.fixture(scope="session")
def metres():
    return LABS[0]
