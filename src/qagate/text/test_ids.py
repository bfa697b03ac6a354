"""What a test's id says of where the test lives, and pytest's node ids as another way to write one."""

import re
from collections.abc import Iterator


def spellings(glob: str) -> list[str]:
    """A glob of test ids, and what it means if it is written as pytest's node ids are.

    `tests/test_pay.py::TestCard::test_refund` has the id `tests.test_pay.TestCard::test_refund`.
    """
    address, bracket, parameters = glob.partition("[")
    file, *names = address.split("::")
    if not (file.endswith(".py") or ("/" in file and file.endswith("*"))):
        return [glob]
    *classes, last = names or ["*"]
    outer, last = ".".join([module_of(file), *classes]), last + bracket + parameters
    found = [glob, f"{outer}::{last}"]
    # In a node id, a wildcard also reaches across the `::` after a class.
    if last.startswith("*"):
        found.append(f"{outer}.*::{last}")
    if last.endswith("*") and last != "*":
        found.append(f"{outer}.{last}::*")
    return found


def module_globs(glob: str) -> Iterator[str]:
    """Globs for the modules that may hold a test that this glob matches. `*` alone says nothing of that."""
    head = glob.partition("::")[0]
    if head.strip("*"):
        yield from {head, module_of(head), re.sub(r"(\.[A-Z][^.]*)+$", "", head) or head}


def module_of(file: str) -> str:
    """A Python file as the start of its tests' ids. Any other name stays as it is."""
    is_python = file.endswith((".py", "*"))
    return file.removesuffix(".py").replace("/", ".") if is_python else file


def is_inside(test: str, module: str) -> bool:
    """Whether a result for `test` shows that the module, file or package with the id `module` loaded."""
    if "::" in module or "::" not in test:
        return False
    folder, _, name = module.rpartition("/")
    if name == "conftest.py":
        return not folder or test.startswith(folder.replace("/", ".") + ".")
    return test.startswith((f"{module}::", f"{module_of(module)}::", f"{module_of(module)}."))


def is_in_file(test: str, path: str) -> bool:
    """Whether the id names this file, which is from the repository's root. The id may start further down."""
    head, parts = test.partition("::")[0].replace("\\", "/"), path.split("/")
    if path.endswith(".go"):
        # An id has only the package, which is the file's folder.
        return len(parts) == 1 or head.split("/")[-1] == parts[-2]
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    return head.endswith(f"/{path}") or any(
        head == tail or f"{head}.".startswith(f"{module_of(tail)}.") for tail in tails
    )
