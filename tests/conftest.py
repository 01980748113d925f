"""Settings for every test: repeatable, and silent."""

import os

from hypothesis import HealthCheck, settings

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
