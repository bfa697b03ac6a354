from prices import total


def test_prices_add_up():
    assert total([3, 4]) == 7
