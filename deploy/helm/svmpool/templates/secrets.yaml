{{- /* Both are made once, and an upgrade keeps them. */}}
{{- $name := .Release.Name }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (print $name "-metrics")).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-metrics
  labels: {{- include "svmpool.labels" . | nindent 4 }}
data:
  token: {{ $kept.token | default (randAlphaNum 48 | b64enc) }}
{{- if not (or .Values.server.tlsSecret .Values.server.tlsProxy) }}
{{- $secret := include "svmpool.tlsSecret" . }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $secret).data }}
{{- if not $data }}
{{- $service := printf "%s.%s" $name .Release.Namespace }}
{{- $hosts := list "localhost" $name $service (print $service ".svc") (print $service ".svc.cluster.local") }}
{{- $authority := genCA (print $name " authority") 3650 }}
{{- $own := genSignedCert $name (list "127.0.0.1") $hosts 3650 $authority }}
{{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $own.Cert) "tls.key" (b64enc $own.Key) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $secret }}
  labels: {{- include "svmpool.labels" . | nindent 4 }}
type: kubernetes.io/tls
data: {{ toJson $data }}
{{- end }}
