# Cases for `promtool test rules`. Each names the alerts that fire at a time; no other may.
rule_files: [rules.yaml]
tests:
  - name: a healthy feed, through a change of leader
    interval: 1m
    input_series:
      - {series: 'releasefeed_leader{job="a",pod="1"}', values: 1x20 stale}
      - {series: 'releasefeed_leader{job="a",pod="2"}', values: 0x22 1x200}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="f"}', values: 1x200}
      - {series: 'releasefeed_feed_interval_seconds{feed_namespace="n",feed="f"}', values: 3600x200}
      - {series: 'releasefeed_feed_last_success_timestamp_seconds{feed_namespace="n",feed="f"}', values: 0+60x200}
      - {series: 'releasefeed_feed_verdict{feed_namespace="n",feed="f",verdict="Clear"}', values: 1x200}
      - {series: 'releasefeed_feed_verdict{feed_namespace="n",feed="f",verdict="Unknown"}', values: 0x200}
      - {series: 'releasefeed_feed_verdict{feed_namespace="n",feed="f",verdict="ActionRequired"}', values: 0x200}
    promql_expr_test:
      - {expr: &ever 'max_over_time(ALERTS{alertstate="firing"}[1d])', eval_time: 200m, exp_samples: []}

  - name: one operator has no leader, another has no pods, and a third is well
    interval: 1m
    input_series:
      - {series: 'releasefeed_leader{job="standing-by"}', values: 0x30}
      - {series: 'releasefeed_leader{job="gone"}', values: 1x5 stale}
      - {series: 'releasefeed_leader{job="well"}', values: 1x30}
    promql_expr_test:
      - expr: &firing 'count by (alertname, job, feed) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ReleaseFeedOperatorDown",job="standing-by"}', value: 1}
          - {labels: '{alertname="ReleaseFeedOperatorDown",job="gone"}', value: 1}

  - name: the only operator stays gone, and some alert fires in every minute
    interval: 1m
    input_series:
      - {series: 'releasefeed_leader{job="a"}', values: 1x5 stale}
    promql_expr_test:
      - expr: 'count_over_time(count(ALERTS{alertstate="firing"})[179m30s:1m])'
        eval_time: 200m
        exp_samples: [{labels: "{}", value: 180}]

  - name: a failing feed alerts once, across leaders, and a suspended one never
    interval: 1m
    input_series:
      - {series: releasefeed_leader, values: 1x200}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="failing",pod="1"}', values: 0x20 stale}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="failing",pod="2"}', values: _x20 0x180}
      - {series: 'releasefeed_feed_verdict{feed_namespace="n",feed="failing",verdict="Unknown"}', values: 1x200}
      - {series: 'releasefeed_feed_interval_seconds{feed_namespace="n",feed="failing"}', values: 60x200}
      - {series: 'releasefeed_feed_last_success_timestamp_seconds{feed_namespace="n",feed="failing"}', values: 0x200}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="paused"}', values: 0x200}
      - {series: 'releasefeed_feed_suspended{feed_namespace="n",feed="paused"}', values: 1x200}
    promql_expr_test:
      - {expr: *ever, eval_time: 29m, exp_samples: []}
      - {expr: *firing, eval_time: 200m, exp_samples: [{labels: '{alertname="ReleaseFeedNotReady",feed="failing"}', value: 1}]}
    alert_rule_test:
      - alertname: ReleaseFeedNotReady
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, feed_namespace: "n", feed: failing}
            exp_annotations:
              summary: Feed n/failing does not sync.
              description: "The Ready condition says why: kubectl describe releasefeed -n n failing"

  - name: a feed is stale after three of its own intervals
    interval: 1m
    input_series:
      - {series: releasefeed_leader, values: 1x200}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="hourly"}', values: 1x200}
      - {series: 'releasefeed_feed_interval_seconds{feed_namespace="n",feed="hourly"}', values: 3600x200}
      - {series: 'releasefeed_feed_last_success_timestamp_seconds{feed_namespace="n",feed="hourly"}', values: 0x200}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="daily"}', values: 1x200}
      - {series: 'releasefeed_feed_interval_seconds{feed_namespace="n",feed="daily"}', values: 86400x200}
      - {series: 'releasefeed_feed_last_success_timestamp_seconds{feed_namespace="n",feed="daily"}', values: 0x200}
    promql_expr_test:
      - {expr: *ever, eval_time: 180m, exp_samples: []}
      - {expr: *firing, eval_time: 200m, exp_samples: [{labels: '{alertname="ReleaseFeedStale",feed="hourly"}', value: 1}]}

  - name: verdicts that last, but not the Unknown of a first sync
    interval: 1m
    input_series:
      - {series: releasefeed_leader, values: 1x200}
      - {series: 'releasefeed_feed_verdict{feed_namespace="n",feed="open",verdict="ActionRequired"}', values: 1x200}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="blind"}', values: 1x200}
      - {series: 'releasefeed_feed_verdict{feed_namespace="n",feed="blind",verdict="Unknown"}', values: 1x200}
      - {series: 'releasefeed_feed_ready{feed_namespace="n",feed="new"}', values: _x60 1x140}
      - {series: 'releasefeed_feed_verdict{feed_namespace="n",feed="new",verdict="Unknown"}', values: _x60 1x140}
    promql_expr_test:
      - expr: *firing
        eval_time: 130m
        exp_samples:
          - {labels: '{alertname="ReleaseFeedActionRequired",feed="open"}', value: 1}
          - {labels: '{alertname="ReleaseFeedVerdictUnknown",feed="blind"}', value: 1}

  - name: reasons to upgrade, except where there is none or the feed is suspended
    interval: 1m
    input_series:
      - {series: releasefeed_leader, values: 1x30}
      - {series: 'releasefeed_feed_security_fixes{feed_namespace="n",feed="exposed"}', values: 3x30}
      - {series: 'releasefeed_feed_unsupported{feed_namespace="n",feed="old"}', values: 1x30}
      - {series: 'releasefeed_feed_security_fixes{feed_namespace="n",feed="current"}', values: 0x30}
      - {series: 'releasefeed_feed_unsupported{feed_namespace="n",feed="current"}', values: 0x30}
      - {series: 'releasefeed_feed_security_fixes{feed_namespace="n",feed="paused"}', values: 3x30}
      - {series: 'releasefeed_feed_unsupported{feed_namespace="n",feed="paused"}', values: 1x30}
      - {series: 'releasefeed_feed_suspended{feed_namespace="n",feed="paused"}', values: 1x30}
    promql_expr_test:
      - {expr: *ever, eval_time: 14m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ReleaseFeedSecurityFixes",feed="exposed"}', value: 1}
          - {labels: '{alertname="ReleaseFeedUnsupported",feed="old"}', value: 1}
