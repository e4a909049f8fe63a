project('svmpool', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2',
                    'libdir=lib'],
)

cc = meson.get_compiler('c')
solver_only = get_option('solver_only')
worker_only = get_option('worker_only')
for_wheel = get_option('wheel')
library_only = get_option('library_only') or for_wheel
whole_project = not (solver_only or worker_only or library_only)
root = include_directories('.')

# The loader finds plug-ins relative to the running program, so an installation can be moved.
plugin_dir = 'lib' / 'svmpool'

add_project_arguments(
  '-D_GNU_SOURCE', '-DSVMPOOL_VERSION="@0@"'.format(meson.project_version()),
  '-Werror=vla', '-Werror=switch', '-Wmissing-prototypes', '-Wshadow', '-Wformat=2',
  '-Wno-format-nonliteral', '-fopenmp-simd', '-ffunction-sections', '-fdata-sections',
  language: 'c',
)

# Before version 11, it warns even of an initialiser that names some of its members.
if cc.get_id() == 'gcc' and cc.version().version_compare('< 11')
  add_project_arguments('-Wno-missing-field-initializers', language: 'c')
endif

libm = cc.find_library('m')
openmp = dependency('openmp')
cmocka = dependency('cmocka', version: '>= 1.1.5', required: false, disabler: true)

if not solver_only
  add_languages('cpp', native: false)
  jansson = dependency('jansson', version: '>= 2.13')
  glib = dependency('glib-2.0', version: '>= 2.66', include_type: 'system')
  if glib.version().version_compare('< 2.74')
    glib = declare_dependency(dependencies: glib,
      compile_args: '-include' + meson.project_source_root() / 'core/base/old_glib.h')
  endif
endif

subdir('accel')
subdir('core')
# The library brings its own runtime for GCC's OpenMP. Clang builds only the fuzzers.
has_library = library_only or (whole_project and not get_option('fuzz'))
if has_library
  subdir('library')
  subdir('python')
endif
if library_only
  subdir_done()
endif
if not solver_only
  zmq = dependency('libzmq', version: '>= 4.3.4')
  subdir('worker')
  subdir('mpi')
endif
if whole_project
  subdir('server')
  subdir('cli')
endif
subdir('tests')
