rule_files: [../../config/monitoring/alerts.yml]
tests:
  - name: a healthy node
    interval: 1m
    input_series:
      - {series: 'holdfast_ready{instance="a"}', values: 1x30}
      - {series: 'holdfast_store_free_bytes{instance="a"}', values: 9000000000x30}
      - {series: 'holdfast_link_answers_total{instance="a", link="p", reason="approved"}', values: 0+900x30}
      - {series: 'holdfast_link_answers_total{instance="a", link="p", reason="pin_wrong"}', values: 0+100x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}

  - name: a node whose disk is filling, and whose HSM declines a tenth
    interval: 1m
    input_series:
      - {series: 'holdfast_ready{instance="a"}', values: 0x30}
      - {series: 'holdfast_store_free_bytes{instance="a"}', values: 9000000000-100000000x30}
      - {series: 'holdfast_link_answers_total{instance="a", link="p", reason="approved"}', values: 0+900x30}
      - {series: 'holdfast_link_answers_total{instance="a", link="p", reason="hsm_unavailable"}', values: 0+100x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="HoldfastNotReady"}', value: 1}
          - {labels: '{alertname="HoldfastDiskFilling"}', value: 1}
          - {labels: '{alertname="HoldfastDeclinesForItsOwnFault"}', value: 1}
