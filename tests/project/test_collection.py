"""The suite names its tests the same way every time."""

import os
import subprocess
import sys

from harness import ROOT


def test_no_test_id_depends_on_the_clock_or_on_the_order_of_a_set(request):
    # Parallel workers refuse to start when their ids differ, which such an id makes happen only now and then.
    listing = subprocess.run(
        [sys.executable, "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider"],
        cwd=ROOT,
        env={**os.environ, "PYTHONHASHSEED": "random", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    again = listing.stdout.splitlines()
    own = [item.nodeid for item in request.session.items if item.path.is_relative_to(ROOT / "tests")]
    assert set(own) - set(again) == set()
