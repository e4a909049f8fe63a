groups:
  - name: svmpool
    rules:
      - alert: SvmpoolDown
        expr: absent(svmpool_jobs)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: The svmpool server gives no metrics.}
      - alert: SvmpoolNoWorkers
        expr: sum without (state) (svmpool_workers{state=~"idle|busy"}) == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: No worker is taking jobs.}
      - alert: SvmpoolDeviceQuarantined
        expr: svmpool_workers{state="quarantined"} > 0
        labels: {severity: warning}
        annotations: {summary: A device computed wrongly. /v1/workers says which.}
      - alert: SvmpoolQueueStalled
        expr: svmpool_queue_age_seconds > 3600
        for: 10m
        labels: {severity: warning}
        annotations: {summary: A job has been queued for over an hour. It says why.}
      - alert: SvmpoolRetrying
        expr: >-
          sum without (cause) (increase(svmpool_retries_total{cause!~"worker_(stopped|drained)"}[30m])) > 5
        labels: {severity: warning}
        annotations: {summary: Workers or devices keep failing.}
      - alert: SvmpoolDiskFilling
        expr: svmpool_disk_free_bytes < 2e9 or predict_linear(svmpool_disk_free_bytes[6h], 86400) < 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: The data directory's disk is nearly full or will be within a day.}
      - alert: SvmpoolServerErrors
        expr: sum without (status) (rate(svmpool_http_responses_total{status=~"5.."}[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The API is answering with server errors.}
