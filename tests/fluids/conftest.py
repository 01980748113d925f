import pytest
from lab import Lab


@pytest.fixture(scope="session", params=[Lab(False, True), Lab(True, False)], ids=str)
def lab(request):
    """Metres with sleep on, and pixels with it off."""
    return request.param
