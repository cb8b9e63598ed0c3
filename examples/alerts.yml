# Prometheus rules for the metrics of "spamlab status --format prometheus".
groups:
  - name: spamlab
    rules:
      - alert: LabStopped
        expr: spamlab_running == 0 or absent(spamlab_running)
        for: 10m
      - alert: ProductFailing
        expr: spamlab_product_failing == 1
        for: 30m
      - alert: FeedSilent
        expr: time() - (spamlab_feed_last_mail_timestamp_seconds > 0) > 86400
      - alert: CatchRateFell
        expr: >
          spamlab_product_recent_catch_ratio
          < avg_over_time(spamlab_product_recent_catch_ratio[14d] offset 1d) - 0.02
          and spamlab_product_recent_spam_mails >= 500
        for: 1h
      - alert: FalsePositivesRose
        expr: >
          spamlab_product_recent_false_positive_ratio
          > avg_over_time(spamlab_product_recent_false_positive_ratio[14d] offset 1d) + 0.01
          and spamlab_product_recent_legitimate_mails >= 200
        for: 1h
