# Alerting rules for `watch` or the Kafka roles. Scrape /metrics of each process as the job "newsspot".
# `serve` has none. Scrape by IP address, and with the console's password as basic_auth, since a sink asks for both.
groups:
  - name: newsspot
    rules:
      - alert: NewsspotProcessDown
        expr: up{job="newsspot"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not answer" }
      - alert: NewsspotUnhealthy
        expr: newsspot_failing_parts > 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} has a failing part; its /healthz and its log say which" }
      - alert: NewsspotChannelDead
        expr: >-
          max by (channel) (newsspot_channel_state{state="down"}) == 1
          or max by (channel) (newsspot_channel_silent) == 1
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "Nothing comes from {{ $labels.channel }}" }
      - alert: NewsspotChannelTrouble
        expr: max by (channel, state) (newsspot_channel_state{state=~"frozen|black|blind|unrecorded"}) == 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.channel }} is {{ $labels.state }}" }
      - alert: NewsspotChannelLagging
        expr: >-
          max by (channel) (newsspot_lag_seconds) > 30
          or sum by (channel) (rate(newsspot_skipped_samples_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Frames of {{ $labels.channel }} are late or dropped; add workers" }
      - alert: NewsspotConsumerLag
        expr: max by (topic) (newsspot_consumer_lag_messages) > 1000
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "The readers of {{ $labels.topic }} are falling behind" }
      - alert: NewsspotDeliveriesFailing
        expr: max by (target) (newsspot_failing_deliveries) > 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: "Alerts do not reach {{ $labels.target }}; the Alerts page gives the reason" }
      - alert: NewsspotDeadLetters
        expr: increase(newsspot_dead_letters_total[15m]) > 0
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} has set unreadable messages aside" }
