"""Prices, with a fault that is older than the gate."""

VAT = 0.2


def with_vat(price):
    return round(price * (1 + VAT), 2)


def discounted(price, formula):
    return price - eval(formula)
