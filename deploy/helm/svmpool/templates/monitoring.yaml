{{- if .Values.monitoring.enabled }}
{{- $labels := merge (include "svmpool.labels" . | fromYaml) .Values.monitoring.labels }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{- include "svmpool.labels" . | nindent 6 }}
  endpoints:
    - port: api
      authorization:
        credentials: {name: {{ .Release.Name }}-metrics, key: token}
      {{- with include "svmpool.tlsSecret" . }}
      scheme: https
      {{- if $.Values.server.tlsSecret }}
      tlsConfig: {{ toJson $.Values.monitoring.tlsConfig }}
      {{- else }}
      tlsConfig:
        serverName: {{ $.Release.Name }}
        ca:
          secret: {name: {{ . }}, key: ca.crt}
      {{- end }}
      {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
