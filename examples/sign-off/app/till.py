def receipt(prices):
    return f"TOTAL {sum(prices):.2f}"
