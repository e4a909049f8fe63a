job = declare_dependency(
  link_with: static_library('job',
    'folds.c', 'gilbert.c', 'machines.c', 'needs.c', 'resolve.c', 'run.c', 'runner.c', 'sample.c', 'session.c',
    'spec.c',
    dependencies: model,
  ),
  dependencies: model,
)
