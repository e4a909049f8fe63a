# Trains one model on the shards part-0.svm to part-3.svm of the volume claim "shards", and leaves
# it there. It needs Kubeflow's MPI Operator, and the image of the Containerfile beside this file.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: svmpool-qr
spec:
  mpiImplementation: OpenMPI
  slotsPerWorker: 1
  launcherCreationPolicy: WaitForWorkersReady
  runPolicy:
    cleanPodPolicy: Running
    backoffLimit: 2
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
            - name: launcher
              image: REGISTRY/svmpool-qr
              command: [mpirun]
              args:
                - --allow-run-as-root
                - --bind-to
                - none
                - svmpool-qr
                - --shard
                - /data/part-{rank}.svm
                - --model
                - /data/trained.model
                - --job
                - '{"c": 1, "qr": {"rank": 256}}'
    Worker:
      replicas: 4 # one for each shard
      template:
        spec:
          containers:
            - name: worker
              image: REGISTRY/svmpool-qr
              readinessProbe:
                tcpSocket: {port: 22}
              resources:
                limits: {cpu: 4, memory: 8Gi} # about 3 million rows of 18 features at rank 256
              volumeMounts:
                - {name: shards, mountPath: /data}
          volumes:
            - name: shards
              persistentVolumeClaim: {claimName: shards}
