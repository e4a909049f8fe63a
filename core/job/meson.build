job = declare_dependency(
  link_with: static_library('job',
    'calibrate.c', 'evaluate.c', 'folds.c', 'gilbert.c', 'grid.c', 'machines.c', 'needs.c',
    'parameters.c', 'prediction.c', 'resolve.c', 'run.c', 'runner.c', 'sample.c', 'search.c',
    'session.c', 'spec.c', 'trace.c', 'trials.c',
    'qr.c', 'qr_landmarks.c', 'qr_launch.c', 'qr_spec.c', 'qr_task.c',
    'analysis.c', 'graph_job.c', 'kmeans_job.c', 'profile_job.c',
    dependencies: [model, analytics, qr, wire],
  ),
  dependencies: [model, analytics, qr, wire],
)
