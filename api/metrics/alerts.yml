# Alert rules for gyre. prometheus.yml loads them, and alerts_test.yml tests them.
groups:
  - name: gyre
    rules:
      - alert: GyreDown
        expr: up{job="gyre"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "gyre at {{ $labels.instance }} does not answer, or cannot read its graph."
      - alert: GyreLoopBudgetNearlySpent
        expr: gyre_loop_budget_used / gyre_loop_budget_limit > 0.8
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.loop }} has used {{ $value | humanizePercentage }} of its {{ $labels.axis }} budget."
      - alert: GyreDailyBudgetNearlySpent
        expr: gyre_daily_cost_used_dollars / gyre_daily_cost_limit_dollars > 0.8
        labels: { severity: warning }
        annotations:
          summary: "Loops have spent {{ $value | humanizePercentage }} of today's budget."
      - alert: GyreLoopNeedsAPerson
        expr: gyre_loop_stops{reason=~"HANDOFF|STALLED|WORKER_ERROR"} > 0
        labels: { severity: warning }
        annotations:
          summary: "Loops are stopped with {{ $labels.reason }}: see gyre inbox."
      - alert: GyreZenMarginLow
        expr: gyre_loop_zen_margin < 0.2
        for: 30m
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.loop }} has stopped learning and is still open."
      - alert: GyreJudgeOftenDisagrees
        expr: >
          increase(gyre_judge_disagreements_total[6h]) / increase(gyre_judge_comparisons_total[6h]) > 0.5
          and increase(gyre_judge_comparisons_total[6h]) >= 10
        labels: { severity: warning }
        annotations:
          summary: "The judge disagreed with the maker in {{ $value | humanizePercentage }} of recent verdicts."
      - alert: GyreHardStop
        expr: gyre_hard_stop == 1
        for: 1h
        labels: { severity: info }
        annotations:
          summary: "The hard stop has been in force for an hour."
      - alert: GyreClosureStale
        expr: gyre_graph_stale == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Reasoning passed a limit, so inferences may be missing: see gyre stats."
