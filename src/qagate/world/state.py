"""The `.qagate/` folder, which holds what qagate keeps for itself."""

from pathlib import Path

from qagate.world.writing import write_whole


def state_path(root: Path, name: str) -> Path:
    return root / ".qagate" / name


def state_folder(root: Path, name: str) -> Path:
    """A folder inside it, made if need be. `.qagate/` ignores itself, so it never shows in `git status`."""
    folder = state_path(root, name)
    folder.mkdir(parents=True, exist_ok=True)
    ignore = state_path(root, ".gitignore")
    if not ignore.exists():
        write_whole(ignore, b"*\n")
    return folder
