{{- range $name, $group := .Values.workers }}
{{- $resources := deepCopy (default dict $group.resources) }}
{{- with $group.resourceName }}
{{- $resources = merge $resources (dict "limits" (dict . 1)) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  labels: {{- include "svmpool.labels" $ | nindent 4 }}
spec:
  replicas: {{ $group.replicas }}
  # A new pod needs the card that an old one holds.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {{- include "svmpool.labels" $ | nindent 6 }}
      app.kubernetes.io/component: worker
      svmpool/group: {{ $name }}
  template:
    metadata:
      labels: {{- include "svmpool.labels" $ | nindent 8 }}
        app.kubernetes.io/component: worker
        svmpool/group: {{ $name }}
    spec:
      {{- include "svmpool.pod" $ | nindent 6 }}
      nodeSelector: {{ default dict $group.nodeSelector | toJson }}
      tolerations: {{ default list $group.tolerations | toJson }}
      containers:
        # It has no probe: it replaces a hung executor, and exits if its device is unusable.
        - name: worker
          image: {{ default $.Values.image $group.image | quote }}
          command: [svmpool-worker]
          {{- include "svmpool.container" $ | nindent 10 }}
          resources: {{ toJson $resources }}
          env:
            - {name: SVMPOOL_SERVER, value: "tcp://{{ $.Release.Name }}-workers:8081"}
            - {name: SVMPOOL_KEY_FILE, value: /key/worker.key}
            - {name: SVMPOOL_DEVICE, value: {{ required "a worker group needs a device" $group.device | quote }}}
            {{- include "svmpool.env" $group.env | indent 12 }}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
            - {name: cache, mountPath: /var/cache/svmpool}
            - {name: tmp, mountPath: /tmp}
            {{- range $group.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: key
          secret: {secretName: {{ $.Values.workerKeySecret }}, defaultMode: 0440}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- range $group.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
