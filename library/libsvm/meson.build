# In a folder of their own, so that they shadow LIBSVM's only for those who put it on their
# LD_LIBRARY_PATH.
libsvm_dir = plugin_dir / 'libsvm-lib'
foreach version, soname : {'324': 'libsvm.so.3', '337': 'libsvm.so.4'}
  libsvm_library = shared_library('svm-' + version,
    'convert.c', 'job.c', 'model.c', 'parameters.c', 'predict.c', 'train.c',
    c_args: '-DLIBSVM_VERSION=' + version,
    link_whole: library_common,
    link_args: library_link_args + [
      '-Wl,-soname,' + soname, '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
    link_depends: 'exports.map',
    dependencies: training_core,
    install: true,
    install_dir: libsvm_dir,
  )
  install_symlink(soname, install_dir: libsvm_dir, pointing_to: 'libsvm-@0@.so'.format(version))
endforeach

# LIBSVM 3.30 changed struct svm_model, and some builds of it keep the old name.
install_symlink('libsvm.so.3', install_dir: libsvm_dir / '3.30', pointing_to: '../libsvm-337.so')
