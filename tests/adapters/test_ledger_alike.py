"""Lines that are matched without parsing give just what the parser would."""

import orjson
import pytest

from qagate.adapters.ledger.alike import tests_alike as alike
from qagate.adapters.ledger.batching import Batcher
from qagate.model.records import Batch, Notice

RUN = b'{"type":"run","id":"r"}'
SHAPE = b'{"run":"r","test":"t","status":"passed","duration":0}'


def row(test=b"a", duration=b"0.5", status=b"passed"):
    return b'{"run":"r","test":"%b","status":"%b","duration":%b}' % (test, status, duration)


def items_of(blocks):
    def told(item):
        if isinstance(item, Batch):
            return item.common.status, item.tests, item.lines
        return type(item), item.line, item.message if isinstance(item, Notice) else None

    return list(map(told, Batcher(None).read(blocks)))


ODD_LINES = {
    "a failure": row(status=b"failed"),
    "an escape": row(rb"caf\u00e9 \"x\""),
    "not ASCII": row("café".encode()),
    "not UTF-8": row(b"caf\xe9"),
    "a control character": row(b"a\tb"),
    "no id": row(b""),
    "a small duration": row(duration=b"1.5e-6"),
    "an endless duration": row(duration=b"1e999"),
    "a leading zero": row(duration=b"01"),
    "a duration as text": row(duration=b'"soon"'),
    "a Windows line end": row() + b"\r",
    "a torn line": row()[:-9],
    "two rows joined": row() + row(status=b"failed"),
    "a row over two lines": row().replace(b",", b",\n"),
    "an empty line": b"",
    "the run's end": b'{"type":"end","run":"r","exit_code":0}',
    "the same run again": RUN,
}


@pytest.mark.parametrize("odd", ODD_LINES.values(), ids=ODD_LINES)
def test_an_odd_line_among_many_alike_is_read_as_it_would_be_alone(odd):
    many = [RUN, *(row(b"test_%d" % number) for number in range(1200))]
    rest = [row(b"before"), odd, row(b"after"), row(b"last")]
    # Within one block, no shape is known to be the usual one.
    assert items_of([(1, many), (len(many) + 1, rest)]) == items_of([(1, many + rest)])


def test_only_lines_of_the_shape_are_alike():
    assert alike(SHAPE, [row(), row(status=b"failed"), b"", row(b"b") + b"\r"]) == ["a", "", "", "b"]


@pytest.mark.parametrize("facts", [{"test": "t"}, {"duration": 0}])
def test_a_fact_is_never_taken_for_the_rows_own_field(facts):
    shape = orjson.dumps({"facts": facts, **orjson.loads(SHAPE)})
    assert alike(shape, [shape]) == [""]
