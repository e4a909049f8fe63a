run_sources = files('classes.c', 'job_run.c', 'kernel_matrix.c', 'row_set.c', 'trace.c',
  'workspace.c')
