# What must be proven by name, beyond a green suite. `qagate schema catalog` describes every key.
# The gate works with none. To list some, replace the [] below:
#
#   - id: PAY-01           # proven by a test whose name holds the id, such as test_pay_01_refund
#     priority: P0
#     title: A refund moves money once
#   - id: CART-01
#     priority: P0
#     title: Checkout works from start to finish
#     tests: ["*test_checkout*"]    # or by the tests that match a pattern
version: 1
scenarios: []
