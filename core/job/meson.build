job = declare_dependency(
  link_with: static_library('job',
    'analysis.c', 'calibrate.c', 'classes.c', 'defaults.c', 'evaluate.c', 'folds.c', 'gilbert.c', 'graph_job.c', 'grid.c',
    'kernel_matrix.c', 'kmeans_job.c', 'label_meaning.c', 'machines.c', 'metric.c', 'needs.c', 'parameters.c', 'prediction.c',
    'profile_job.c', 'qr.c', 'qr_landmarks.c', 'qr_launch.c', 'qr_spec.c', 'qr_task.c', 'resolve.c',
    'run.c', 'runner.c', 'sample.c', 'search.c', 'session.c', 'spec.c', 'trace.c', 'trials.c',
    dependencies: [model, analytics, qr, wire],
  ),
  dependencies: [model, analytics, qr, wire],
)
