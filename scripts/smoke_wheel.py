"""Installs the wheel that is in build/wheel, and has that copy of qagate judge the examples."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    (wheel,) = (ROOT / "build/wheel").glob("*.whl")
    with tempfile.TemporaryDirectory() as site:

        def python(*words: object, expect: int = 0) -> str:
            command, env = [sys.executable, *map(str, words)], os.environ | {"PYTHONPATH": site}
            done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
            if done.returncode != expect:
                sys.exit(f"{command} exited with {done.returncode}\n{done.stdout}{done.stderr}")
            return done.stdout

        python("-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", site, wheel)
        if not python("-c", "import qagate; print(qagate.__file__)").startswith(site):
            sys.exit("qagate was imported from somewhere other than the wheel")
        # The page needs the templates and styles, which a wheel can lose without any import failing.
        flags = ("verify", "--no-git", "--no-save", "--now=2026-12-04", f"--out=html={site}/page.html")
        for example, commit, status in (("payments", "4f2c9d1", 0), ("blocked", "9be39af", 1)):
            python(
                "-m", "qagate", "-C", ROOT / "examples" / example, *flags, "--commit", commit, expect=status
            )


if __name__ == "__main__":
    main()
