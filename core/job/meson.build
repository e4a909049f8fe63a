job_sources = files('features.c', 'grid.c', 'needs.c', 'parameter_rows.c', 'parameters.c',
  'refusal.c', 'spec.c', 'task.c', 'values.c', 'variants.c', 'solvers/exact.c', 'solvers/smo.c',
  'solvers/linear/fit.c', 'solvers/linear/settings.c',
  'types/svm/check_split.c', 'types/svm/explain.c', 'types/svm/one_class.c',
  'types/svm/defaults.c', 'types/svm/estimate.c', 'types/svm/label_meaning.c',
  'types/svm/log_target.c', 'types/svm/resolve.c', 'types/svm/result.c', 'types/svm/svm.c',
  'types/svm/check_warm_start.c', 'types/svm/kept_settings.c')
# libsvmpool does without these.
service_job_sources = files('choices.c', 'solvers/gilbert.c', 'solvers/qr/fit.c',
  'solvers/qr/landmarks.c', 'solvers/qr/launch.c', 'solvers/qr/settings.c', 'solvers/qr/task.c',
  'types/analysis.c', 'types/graph.c', 'types/kmeans.c', 'types/predict.c', 'types/profile.c')
