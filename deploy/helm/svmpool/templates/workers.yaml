{{- range $name, $group := .Values.workers }}
{{- if $group }}
{{- /* Without limits, a worker would size its threads and memory to the whole node. */}}
{{- $resources := deepCopy (default dict $group.resources) }}
{{- $limits := merge (default dict $resources.limits) (default dict $resources.requests) $.Values.workerLimits }}
{{- with $group.resourceName }}
{{- $limits = merge $limits (dict . 1) }}
{{- end }}
{{- $resources = set $resources "limits" $limits }}
{{- $cache := merge dict (default dict $group.cache) $.Values.workerCache }}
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
        - name: worker
          image: {{ default $.Values.image $group.image | quote }}
          command: [svmpool-worker]
          {{- include "svmpool.container" $ | nindent 10 }}
          resources: {{ toJson $resources }}
          env:
            - {name: SVMPOOL_SERVER, value: "tcp://{{ $.Release.Name }}-workers:8081"}
            - {name: SVMPOOL_KEY_FILE, value: /key/worker.key}
            - {name: SVMPOOL_DEVICE, value: {{ required "a worker group needs a device" $group.device | quote }}}
            - {name: SVMPOOL_HEALTH_FILE, value: /tmp/connected}
            {{- include "svmpool.env" (merge dict (default dict $group.env) (dict "SVMPOOL_CACHE_SIZE" $cache.size)) | indent 12 }}
          readinessProbe:
            exec:
              command: [sh, -c, 'find "$SVMPOOL_HEALTH_FILE" -newermt "-10 seconds" | grep -q .']
            timeoutSeconds: 5
          # A job outlives a restart of the server, so only ten minutes without one end the pod.
          livenessProbe:
            exec:
              command: [sh, -c, 'find "$SVMPOOL_HEALTH_FILE" -newermt "-10 seconds" | grep -q .']
            timeoutSeconds: 5
            periodSeconds: 30
            failureThreshold: 20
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
        - {name: cache, emptyDir: {sizeLimit: {{ $cache.volumeSize }}}}
        - {name: tmp, emptyDir: {}}
        {{- range $group.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
{{- end }}
