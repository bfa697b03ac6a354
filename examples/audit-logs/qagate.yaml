version: 1
catalog: scenarios.yaml
gates:
  release:
    logs:
      - name: cancel
        files: logs/cancel.jsonl
        cancel_within: 5s
        # Without this, a session in which nobody cancelled would prove the scenario.
        patterns: [{at_least: 1, match: {kind: cancel}}]
        scenario: STOP-01
      - name: denial
        files: logs/denial.jsonl
        needs_approval: [shell]
        patterns: [{at_least: 1, match: {kind: approval, decision: deny}}]
        scenario: DENY-01
      - name: restart
        files: logs/restart-*.jsonl
        stream_by: thread
        patterns:
          - {at_least: 1, match: {name: resumed}}
          - {match: {name: done}, preceded_by: {name: queued}, same: [item]}
          - {match: {name: done}, exactly: 1, per: [item]}
        scenario: BOOT-01
