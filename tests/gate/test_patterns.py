"""Source patterns mean what they do in a .gitignore, anchored at the root."""

import pytest

from qagate.text.patterns import PatternIndex, matcher, unmatched

PATHS = sorted(
    ["a.md", "docs/a.md", "docs/gen.py", "docs/old/b.md", "docsite.py", "src/docs/c.md", "src/x.py"]
)


@pytest.mark.parametrize(
    ("patterns", "matched"),
    [
        ([], ""),
        (["docs"], "docs/a.md docs/gen.py docs/old/b.md"),
        (["docs/"], "docs/a.md docs/gen.py docs/old/b.md"),
        (["./docs/**"], "docs/a.md docs/gen.py docs/old/b.md"),
        (["docs/*.md"], "docs/a.md"),
        (["*.md"], "a.md"),
        (["**/*.md"], "a.md docs/a.md docs/old/b.md src/docs/c.md"),
        (["docs/**", "!docs/gen.py"], "docs/a.md docs/old/b.md"),
        (["docs/old/", "/src/?.py"], "docs/old/b.md src/x.py"),
        (["!docs/"], ""),
        (["doc"], ""),
    ],
    ids=str,
)
def test_what_patterns_match(patterns, matched):
    patterns = tuple(patterns)
    assert list(filter(matcher(patterns), PATHS)) == matched.split()
    assert list(filter(PatternIndex({"owner": patterns}).owners, PATHS)) == matched.split()


def test_patterns_that_match_nothing():
    assert unmatched(["docs/*.py", "docs/*.txt", "doc", "**/c.md", "zzz/"], PATHS) == (
        "docs/*.txt",
        "doc",
        "zzz/",
    )
