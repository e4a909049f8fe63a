train_sources = files('calibrate.c', 'evaluate.c', 'fitted_rows.c', 'fitted_svm.c', 'folds.c',
  'pair_fits.c', 'training.c')
