package_files = files(
  'svmpool/__init__.py', 'svmpool/_abi.py', 'svmpool/_estimator.py', 'svmpool/_http.py',
  'svmpool/_kernel_estimator.py', 'svmpool/_targets.py',
  'svmpool/_model.py', 'svmpool/_parameters.py', 'svmpool/_progress.py', 'svmpool/_sklearn.py',
  'svmpool/_types.py', 'svmpool/_uploads.py', 'svmpool/classifiers.py', 'svmpool/client.py',
  'svmpool/errors.py', 'svmpool/linear.py', 'svmpool/one_class.py',
  'svmpool/py.typed', 'svmpool/regressors.py', 'svmpool/saved.py',
)

if for_wheel
  python = import('python').find_installation(pure: false)
  python.install_sources(package_files, subdir: 'svmpool')
  package_dir = python.get_install_dir() / 'svmpool'
else
  package_dir = plugin_dir / 'python' / 'svmpool'
  install_data(package_files, install_dir: package_dir)
endif

# The package has its own copy of the library, so that the two always agree.
custom_target(
  input: svmpool_library,
  output: 'libsvmpool.so',
  command: ['cp', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: package_dir,
)
