# For promtool: the rules that combine series fire when they should, and only then.
rule_files: [../../../../cli/src/release/config/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'tideline_controller_active{job="tideline",instance="a"}', values: 1x5 0x25}
      - {series: 'tideline_controller_active{job="tideline",instance="b"}', values: 0x30}
      - {series: 'tideline_group_lag_seconds{job="tideline",instance="a",group="busy",topic="t",partition="0"}', values: 700x30}
      - {series: 'tideline_group_lag_seconds{job="tideline",instance="a",group="idle",topic="t",partition="0"}', values: 700x30}
      - {series: 'tideline_group_members{job="tideline",instance="a",group="busy"}', values: 1x30}
      - {series: 'tideline_group_members{job="tideline",instance="a",group="idle"}', values: 0x30}
    promql_expr_test:
      - eval_time: 4m
        expr: ALERTS{alertstate="firing"}
        exp_samples: []
      - eval_time: 20m
        expr: count by (alertname, group) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="TidelineNoController"}', value: 1}
          - {labels: '{alertname="TidelineGroupBehind",group="busy"}', value: 1}
