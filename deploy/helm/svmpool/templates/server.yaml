{{- $server := .Values.server }}
{{- $tlsSecret := include "svmpool.tlsSecret" . }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $tlsSecret) }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "svmpool.labels" . | nindent 4 }}
spec:
  replicas: 1
  serviceName: {{ .Release.Name }}
  selector:
    matchLabels: {{- include "svmpool.labels" . | nindent 6 }}
      app.kubernetes.io/component: server
  template:
    metadata:
      labels: {{- include "svmpool.labels" . | nindent 8 }}
        app.kubernetes.io/component: server
    spec:
      {{- include "svmpool.pod" . | nindent 6 }}
      nodeSelector: {{ toJson $server.nodeSelector }}
      containers:
        - name: server
          image: {{ .Values.image | quote }}
          command: [svmpool-server]
          {{- include "svmpool.container" . | nindent 10 }}
          resources: {{ toJson $server.resources }}
          env:
            - {name: SVMPOOL_DATA_DIR, value: /var/lib/svmpool/data}
            - {name: SVMPOOL_LISTEN, value: "0.0.0.0:8080"}
            - {name: SVMPOOL_WORKERS, value: none}
            - {name: SVMPOOL_LEASE_TIMEOUT, value: 45s}
            - {name: SVMPOOL_WORKER_LISTEN, value: "tcp://0.0.0.0:8081"}
            - name: SVMPOOL_METRICS_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ .Release.Name }}-metrics, key: token}
            {{- with $server.tokenSecret }}
            - name: SVMPOOL_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ . }}, key: token}
            {{- end }}
            {{- if $tlsSecret }}
            - {name: SVMPOOL_TLS_CERT, value: /tls/tls.crt}
            - {name: SVMPOOL_TLS_KEY, value: /tls/tls.key}
            {{- else }}
            - {name: SVMPOOL_TLS_PROXY, value: "yes"}
            {{- end }}
            {{- include "svmpool.env" $server.env | indent 12 }}
          ports:
            - {name: api, containerPort: 8080}
            - {name: workers, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /var/lib/svmpool}
            {{- if $tlsSecret }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
      {{- with $tlsSecret }}
      volumes:
        - name: tls
          secret: {secretName: {{ . }}, defaultMode: 0440}
      {{- end }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $server.storage.className }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests: {storage: {{ $server.storage.size }}}
{{- range $suffix, $port := dict "" (dict "name" "api" "port" 8080) "-workers" (dict "name" "workers" "port" 8081) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}{{ $suffix }}
  labels: {{- include "svmpool.labels" $ | nindent 4 }}
spec:
  {{- if $suffix }}
  # Workers have one lease timeout to find a restarted server, and cannot wait for its probe.
  publishNotReadyAddresses: true
  {{- end }}
  selector: {{- include "svmpool.labels" $ | nindent 4 }}
    app.kubernetes.io/component: server
  ports:
    - {name: {{ $port.name }}, port: {{ $port.port }}, targetPort: {{ $port.name }}}
{{- end }}
