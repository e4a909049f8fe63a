train_sources = files('boundary.c', 'calibrate.c', 'checkpoint.c', 'evaluate.c', 'fitted_rows.c',
  'fitted_svm.c', 'folds.c', 'held_out.c', 'importance.c', 'kept_sums.c', 'latest.c', 'pair_fits.c',
  'repeats.c', 'seen_rows.c', 'svm_batch.c', 'svm_snapshot.c', 'training.c', 'vector_rows.c',
  'warm_start.c')
