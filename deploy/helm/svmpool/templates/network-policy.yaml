{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-server
  labels: {{- include "svmpool.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "svmpool.labels" . | nindent 6 }}
      app.kubernetes.io/component: server
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 8080}]
      from: {{ toJson .Values.networkPolicy.clients }}
    - ports: [{port: 8081}]
      from:
        - podSelector:
            matchLabels: {{- include "svmpool.labels" . | nindent 14 }}
        {{- range .Values.networkPolicy.otherWorkers }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-workers
  labels: {{- include "svmpool.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "svmpool.labels" . | nindent 6 }}
      app.kubernetes.io/component: worker
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: 8081}]
      to:
        - podSelector:
            matchLabels: {{- include "svmpool.labels" . | nindent 14 }}
{{- end }}
