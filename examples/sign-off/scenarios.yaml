scenarios:
  - id: TILL-01
    priority: P0
    title: Paying by card
    assertion: The receipt shows the amount that was charged
    steps:
      - Scan two items
      - Pay with the test card
      - Compare the receipt with the terminal's log
    related: [PAY-12]
  - id: TILL-02
    priority: P0
    title: Opening the cash drawer
    assertion: The drawer opens once, and only after a cash sale
    steps:
      - Scan an item
      - Pay with cash
