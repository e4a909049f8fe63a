# An example: eight Alveo cards and two GPUs. helm install pool svmpool -f cards.yaml
server:
  storage: {className: block}
  tokenSecret: svmpool-token
  tlsSecret: svmpool-tls
  env: {SVMPOOL_KEEP_JOBS: 90d, SVMPOOL_JOB_QUOTA: 1000}

workers:
  cpu: null
  alveo:
    replicas: 8
    device: xrt:0
    image: svmpool:xrt
    # The device plug-in names it after the card's shell: see kubectl describe node.
    resourceName: amd.com/xilinx_u250_gen3x16_xdma_shell_4_1-0
    resources:
      requests: {cpu: "2", memory: 16Gi}
    env: {SVMPOOL_XCLBIN: /xclbin/svmpool.xclbin}
    volumes: [{name: xclbin, hostPath: {path: /opt/svmpool}}]
    volumeMounts: [{name: xclbin, mountPath: /xclbin, readOnly: true}]
  gpu:
    replicas: 2
    device: cuda:0
    image: svmpool:cuda
    resourceName: nvidia.com/gpu
    resources:
      requests: {cpu: "4", memory: 16Gi}
    tolerations: [{key: nvidia.com/gpu, operator: Exists}]

networkPolicy:
  clients: [{namespaceSelector: {matchLabels: {svmpool/client: "yes"}}}]
  otherWorkers: [{ipBlock: {cidr: 10.1.0.0/24}}]
