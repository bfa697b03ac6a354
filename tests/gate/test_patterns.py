"""Source patterns mean what they do in a .gitignore, anchored at the root."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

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


PARTS = ["a", "b", "ab", "*", "**", "?", "/", "/", "[ab]", " ", "."]


@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=6).map("".join))
def test_patterns_that_share_a_prefix_match_as_each_does_alone(rest):
    paths = sorted(
        f"{top}{path}" for top in ("", "src/") for path in ("a", "ab.b", "b/a", "b/ab/a", "b/b/a b", "x/a/b")
    )
    patterns = [f"{top}{end}" for top in ("**/", "src/*") for end in (rest, *(f"m{n}/" for n in range(9)))]
    index = PatternIndex({pattern: (pattern,) for pattern in patterns})
    for path in paths:
        assert index.owners(path) == sorted(one for one in patterns if matcher((one,))(path))
    assert unmatched(patterns, paths) == tuple(
        one for one in patterns if not any(map(matcher((one,)), paths))
    )
