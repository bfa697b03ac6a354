version: 1
catalog: scenarios.yaml
waivers: waivers.yaml
defects: defects.csv
rules:
  # A person checks these, on both kinds of till.
  - {where: {id: TILL-*}, manual: true, matrix: {till: [counter, handheld]}}
  # The receipt must show what the card was charged, and a copy of it is kept.
  - {where: {id: TILL-01}, equal: [charged, printed], artifacts: ["receipt*"]}
gates:
  release:
    signoff: {reviewer: true, facts: [firmware]}
    waiver_rules: {approver: true, max_days: 30}
