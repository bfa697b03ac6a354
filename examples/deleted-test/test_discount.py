from prices import total


def test_a_total_is_never_negative():
    assert total([3], discount=5) == 0
