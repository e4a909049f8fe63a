{{- define "svmpool.labels" -}}
app.kubernetes.io/name: svmpool
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "svmpool.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
terminationGracePeriodSeconds: 30
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "svmpool.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- /* Empty if the server speaks plain HTTP to a proxy. */}}
{{- define "svmpool.tlsSecret" -}}
{{ .Values.server.tlsSecret | default (ternary "" (print .Release.Name "-generated-tls") .Values.server.tlsProxy) }}
{{- end }}

{{- /* Helm reads every number as a float, and would print a million as 1e+06. */}}
{{- define "svmpool.env" -}}
{{- range $name, $value := . }}
- {name: {{ $name }}, value: {{ ternary (toJson $value) $value (kindIs "float64" $value) | quote }}}
{{- end }}
{{- end }}
