"""Inputs that memory cannot hold, and archives that expand without end."""

import gzip
import io
import json
import sys
import zipfile

import pytest

from qagate.adapters.document import Document
from qagate.commands.replay import replay
from qagate.model import limits
from qagate.model.errors import InputError, Unreadable
from qagate.model.limits import MIB

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Runs qagate with this many MiB more than it has once it is loaded.
CRAMPED = """
import resource, sys
import qagate.cli.verify
from qagate.cli.main import main
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (int(sys.argv.pop(1)) << 20),) * 2)
main()
"""
ROW = b'{"test": "tests/test_cart.py::test_total", "status": "passed"}\n'


def ctrf():
    tests = [{"name": f"test {number}", "status": "passed"} for number in range(200_000)]
    return {"reportFormat": "CTRF", "results": {"tool": {"name": "t"}, "summary": {}, "tests": tests}}


def long_line():
    return ROW + json.dumps({"test": "a", "status": "passed", "message": "x" * 8 * MIB}).encode()


def long_attribute():
    return f'<testsuite><testcase name="a" file="{"x" * 15 * MIB}"/></testsuite>'


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize(
    ("name", "content", "room"),
    [
        pytest.param("big.json", ctrf, 6, id="no room to read a report"),
        pytest.param("big.json", ctrf, 60, id="no room to parse it"),
        pytest.param("big.json", ctrf, 140, id="room for the parser's buffer, and not for its objects"),
        pytest.param("big.jsonl", long_line, 70, id="a line of a ledger"),
        pytest.param("big.xml", long_attribute, 16, id="XML"),
    ],
)
def test_memory_runs_out(folder, name, content, room):
    done = folder.put({name: content()}).sh(sys.executable, "-c", CRAMPED, room, "verify", name)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert done.stderr.startswith(f"error: memory ran out on {name}")


def test_a_bomb_is_refused_before_much_of_it_is_handed_on(folder):
    path = folder.put({"run.jsonl.zst": zstd.compress(ROW * MIB) * 100}).path / "run.jsonl.zst"
    sizes = []
    with pytest.raises(Unreadable, match="1 GiB and 250 times"):
        sizes.extend(map(len, Document(path).chunks()))
    assert sum(sizes) <= 4 * MIB


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress], ids=["gzip", "zstd"])
@pytest.mark.parametrize(
    ("content", "free", "is_read"),
    [
        pytest.param(lambda: b"\n" * 6 * MIB, 8, True, id="repetitive and small"),
        pytest.param(lambda: b"\n" * 6 * MIB, 5, False, id="repetitive and large"),
        pytest.param(lambda: b"".join(b"%d%s" % (n, ROW) for n in range(90_000)), 5, True, id="only large"),
    ],
)
def test_it_takes_both_size_and_ratio(folder, monkeypatch, compress, content, free, is_read):
    monkeypatch.setattr(limits, "FREELY_EXPANDED_BYTES", free * MIB)
    chunks = Document(folder.put({"a": compress(content())}).path / "a").chunks()
    if is_read:
        assert b"".join(chunks) == content()
    else:
        with pytest.raises(Unreadable, match="expands past"):
            list(chunks)


def test_a_zip_is_refused_by_what_it_declares(folder, monkeypatch):
    monkeypatch.setattr(limits, "FREELY_EXPANDED_BYTES", MIB)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", " " * 2 * MIB)
    folder.put({"a.eval": packed.getvalue()})
    assert "250 times" in folder.verify("a.eval", input_format="inspect").findings[0].message
    with pytest.raises(InputError, match="250 times"):
        replay(folder.path / "a.eval")
