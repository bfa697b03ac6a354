"""Each green story passes, and blocks once one fault is planted in it."""

import pytest
from engine.must_block.cases import TESTED_SEEDS, faults
from engine.must_block.story import Story
from harness import codes

CASES = {f"{fault.name}, seed {seed}": fault for seed in TESTED_SEEDS for fault in faults(seed)}


@pytest.mark.parametrize("fault", CASES.values(), ids=CASES)
def test_a_planted_fault_blocks(fault):
    green, faulty = Story(**fault.green).judge(), Story(**fault.faulty).judge()
    assert (green.verdict, codes(green)) == ("PASS", set())
    assert faulty.verdict == "BLOCK"
    assert fault.code in codes(faulty)


def test_no_case_hides_another_of_its_name():
    assert len(CASES) == sum(1 for seed in TESTED_SEEDS for _ in faults(seed))
