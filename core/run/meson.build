run_sources = files('anomalies.c', 'classes.c', 'copies.c', 'group_folds.c', 'holdout.c',
  'job_run.c', 'kept_preprocessing.c', 'kernel_matrix.c', 'periods.c', 'row_set.c',
  'split.c', 'trace.c', 'workspace.c')
