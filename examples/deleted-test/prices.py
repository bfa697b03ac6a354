def total(prices, discount=0):
    return max(sum(prices) - discount, 0)
