assert(cc.get_id() == 'gcc', 'libsvmpool needs GCC')

# The core and the CPU back end are linked in, and the linker drops all that the calls cannot reach.
library_common = static_library('library', 'call.c', 'choices.c', 'files.c', 'from_parts.c',
  'headroom.c', 'model.c', 'predict.c', 'rows.c', 'table.c', 'team.c', 'train.c',
  objects: plugins[0].extract_all_objects(recursive: true),
  link_with: cpu_kernels,
  dependencies: training_core,
)

library_link_args = ['-Wl,--gc-sections']
foreach allocator : ['malloc', 'calloc', 'realloc', 'reallocarray', 'posix_memalign', 'aligned_alloc']
  library_link_args += '-Wl,--wrap=' + allocator # see headroom.c
endforeach

svmpool_library = shared_library('svmpool',
  link_whole: library_common,
  link_args: library_link_args + [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  dependencies: training_core,
  soversion: 0,
  install: not for_wheel,
)
if for_wheel
  subdir_done()
endif
install_headers('svmpool.h')
import('pkgconfig').generate(name: 'svmpool', libraries: ['-L${libdir}', '-lsvmpool'],
  description: 'Trains support vector machines, and predicts with them')

if not library_only
  subdir('libsvm')
endif
