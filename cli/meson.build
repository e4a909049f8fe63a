executable('svmpool',
  'aliases.c', 'arguments.c', 'client.c', 'job_options.c', 'list.c', 'main.c', 'manage.c', 'output.c',
  'pool.c', 'predict.c', 'predict_file.c', 'profile_summary.c', 'progress.c', 'save.c', 'summary.c',
  'table_options.c', 'train.c', 'split_summary.c', 'words.c',
  'libsvm/flags.c', 'libsvm/local.c', 'libsvm/settings.c', 'libsvm/svm_predict.c',
  'libsvm/svm_train.c', '../library/libsvm/job.c',
  dependencies: [core, dependency('libcurl', version: '>= 7.74')],
  install: true,
)

# In a folder of their own, so that they shadow LIBSVM's only for those who put it on their PATH.
foreach name : ['svm-train', 'svm-predict']
  install_symlink(name, install_dir: plugin_dir / 'libsvm-bin', pointing_to: '../../../bin/svmpool')
endforeach

install_man('svmpool.1')
