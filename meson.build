project('svmpool', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
solver_only = get_option('solver_only')
root = include_directories('.')

# The loader finds plug-ins relative to the running program, so an installation can be moved.
plugin_dir = 'lib' / 'svmpool'

add_project_arguments(
  '-D_GNU_SOURCE', '-DSVMPOOL_VERSION="@0@"'.format(meson.project_version()),
  '-Werror=vla', '-Werror=switch', '-Wmissing-prototypes', '-Wshadow', '-Wformat=2',
  '-Wno-format-nonliteral', '-fopenmp-simd',
  language: 'c',
)

libm = cc.find_library('m')
openmp = dependency('openmp')
cmocka = dependency('cmocka', required: false, disabler: true)

if not solver_only
  add_languages('cpp', native: false)
  glib = dependency('glib-2.0', include_type: 'system')
  jansson = dependency('jansson')
endif

subdir('accel')
subdir('core')
if not solver_only
  subdir('server')
  subdir('worker')
  subdir('cli')
  subdir('mpi')
endif
subdir('tests')
