# No image is published: build one with deploy/Containerfile, and push it to your registry.
image: svmpool:cpu
imagePullSecrets: []

server:
  # A block volume: SQLite does not work over NFS. It is kept when the release is deleted.
  storage: {size: 100Gi, className: ""}
  resources:
    requests: {cpu: "1", memory: 1Gi}
  # A Secret with the first admin token under "token". Without it, the server makes one.
  tokenSecret: ""
  # A kubernetes.io/tls Secret. Without it, the chart makes a certificate for the Service's names.
  tlsSecret: ""
  # Serve plain HTTP instead, because clients come only through an ingress or mesh that has TLS.
  tlsProxy: false
  # Any other option, such as SVMPOOL_KEEP_JOBS: 90d.
  env: {}
  nodeSelector: {}

# A Secret with a worker key under "worker.key". Workers wait for it: see the release's notes.
workerKeySecret: svmpool-worker-key

# A Deployment for each entry, and a pod for each card. A pod sees only its own card, as number 0.
# Helm adds your entries to this one unless you set "cpu: null", as ../cards.yaml does.
workers:
  cpu:
    replicas: 1
    device: cpu

# For a group whose `resources` give neither a limit nor a request. A worker fits itself to these.
workerLimits: {cpu: "2", memory: 4Gi}
# A group's `cache` overrides it. The volume also holds a running job's datasets and output.
workerCache: {size: 20Gi, volumeSize: 50Gi}

networkPolicy:
  enabled: true
  # Who may reach the API and /metrics, as NetworkPolicy peers. Empty means anyone.
  clients: []
  # Workers outside this release, such as [{ipBlock: {cidr: 10.1.0.0/24}}].
  otherWorkers: []

# A ServiceMonitor, and alerts.yaml as a PrometheusRule. They need the Prometheus operator.
monitoring:
  enabled: false
  labels: {}
  # How Prometheus trusts the certificate in server.tlsSecret.
  tlsConfig: {}
