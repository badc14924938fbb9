# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'gyre_loop_budget_used{loop="loop:develop:a",axis="cost_usd"}', values: "1 3 4.5" }
      - { series: 'gyre_loop_budget_limit{loop="loop:develop:a",axis="cost_usd"}', values: "5 5 5" }
      - { series: 'gyre_loop_stops{reason="GOAL_MET"}', values: "1 1 1" }
      - { series: 'gyre_loop_stops{reason="HANDOFF"}', values: "0 0 1" }
    alert_rule_test:
      - { eval_time: 1m, alertname: GyreLoopBudgetNearlySpent, exp_alerts: [] }
      - { eval_time: 1m, alertname: GyreLoopNeedsAPerson, exp_alerts: [] }
      - eval_time: 2m
        alertname: GyreLoopBudgetNearlySpent
        exp_alerts:
          - exp_labels: { severity: warning, loop: "loop:develop:a", axis: cost_usd }
            exp_annotations: { summary: "loop:develop:a has used 90% of its cost_usd budget." }
      - eval_time: 2m
        alertname: GyreLoopNeedsAPerson
        exp_alerts:
          - exp_labels: { severity: warning, reason: HANDOFF }
            exp_annotations: { summary: "Loops are stopped with HANDOFF: see gyre inbox." }
