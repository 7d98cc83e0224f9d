# Rules on feeds aggregate the pod's labels away, so that a change of leader does not start a new alert.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: releasefeed
spec:
  groups:
    - name: releasefeed
      rules:
        # The first half names an operator that lost its leader or its pods. The second keeps the alert
        # firing once none has been seen for an hour.
        - alert: ReleaseFeedOperatorDown
          expr: |
            (
              group by (namespace, job) (last_over_time(releasefeed_leader[1h]))
              unless on (namespace, job) releasefeed_leader == 1
            )
            or absent_over_time(releasefeed_leader[45m])
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: No releasefeed replica is leading, so every verdict is going stale.
            description: Look at the operator's pods and their logs, and check that Prometheus scrapes them.

        - alert: ReleaseFeedNotReady
          expr: |
            max by (feed_namespace, feed) (releasefeed_feed_ready) == 0
            unless on (feed_namespace, feed) releasefeed_feed_suspended == 1
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: Feed {{ $labels.feed_namespace }}/{{ $labels.feed }} does not sync.
            description: "The Ready condition says why: kubectl describe releasefeed -n {{ $labels.feed_namespace }} {{ $labels.feed }}"

        - alert: ReleaseFeedStale
          expr: |
            time() - max by (feed_namespace, feed) (releasefeed_feed_last_success_timestamp_seconds)
              > 3 * max by (feed_namespace, feed) (releasefeed_feed_interval_seconds)
            and on (feed_namespace, feed) releasefeed_feed_ready == 1
            unless on (feed_namespace, feed) releasefeed_feed_suspended == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Feed {{ $labels.feed_namespace }}/{{ $labels.feed }} looks ready, but has missed three syncs.
            description: The operator is stuck or overloaded. Look at its logs and its sync duration.

        - alert: ReleaseFeedActionRequired
          expr: |
            max by (feed_namespace, feed) (releasefeed_feed_verdict{verdict="ActionRequired"}) == 1
            unless on (feed_namespace, feed) releasefeed_feed_suspended == 1
          for: 15m
          labels:
            severity: info
          annotations:
            summary: The upgrade that {{ $labels.feed_namespace }}/{{ $labels.feed }} plans needs work first.
            description: "The runbook: releasefeed plan -n {{ $labels.feed_namespace }} {{ $labels.feed }}"

        # Long enough for a first sync to fetch its CRDs within an anonymous quota.
        - alert: ReleaseFeedVerdictUnknown
          expr: |
            max by (feed_namespace, feed) (releasefeed_feed_verdict{verdict="Unknown"}) == 1
            and on (feed_namespace, feed) releasefeed_feed_ready == 1
            unless on (feed_namespace, feed) releasefeed_feed_suspended == 1
          for: 2h
          labels:
            severity: warning
          annotations:
            summary: Feed {{ $labels.feed_namespace }}/{{ $labels.feed }} cannot tell whether its upgrade is safe.
            description: "What is unchecked: releasefeed plan -n {{ $labels.feed_namespace }} {{ $labels.feed }}"

        - alert: ReleaseFeedSecurityFixes
          expr: |
            max by (feed_namespace, feed) (releasefeed_feed_security_fixes) > 0
            unless on (feed_namespace, feed) releasefeed_feed_suspended == 1
          for: 15m
          labels:
            severity: info
          annotations:
            summary: The upgrade that {{ $labels.feed_namespace }}/{{ $labels.feed }} plans brings security fixes.
            description: "Which ones: releasefeed plan -n {{ $labels.feed_namespace }} {{ $labels.feed }}"

        - alert: ReleaseFeedUnsupported
          expr: |
            max by (feed_namespace, feed) (releasefeed_feed_unsupported) == 1
            unless on (feed_namespace, feed) releasefeed_feed_suspended == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The installed series of {{ $labels.feed_namespace }}/{{ $labels.feed }} gets no more fixes.
            description: "The way to a supported one: releasefeed plan -n {{ $labels.feed_namespace }} {{ $labels.feed }}"
