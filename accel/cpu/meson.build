cpu_kernels = []
foreach variant, flags : simd_variants
  cpu_kernels += static_library('cpu_kernels_' + variant, 'kernels.c',
    c_args: flags + ['-DVARIANT=cpu_kernels_' + variant],
    dependencies: [accel, openmp],
    gnu_symbol_visibility: 'hidden',
  )
endforeach
foreach isa : isas.keys()
  foreach integers : isa == 'portable' ? [] : ['int16', 'int8']
    name = 'cpu_kernels_@0@_@1@'.format(isa, integers)
    cpu_kernels += static_library(name, 'kernels_@0@.c'.format(integers),
      c_args: simd_variants[isa + '_f32'] + ['-DVARIANT=' + name],
      dependencies: [accel, openmp],
      gnu_symbol_visibility: 'hidden',
    )
  endforeach
endforeach
if 'avx512' in isas
  cpu_kernels += static_library('cpu_kernels_winograd', 'kernels_winograd.c',
    c_args: simd_variants['avx512_f32'],
    dependencies: [accel, openmp],
    gnu_symbol_visibility: 'hidden',
  )
endif

subdir('analytics')

plugins += shared_module('svmpool-cpu',
  'borrow.c', 'buffer.c', 'dense.c', 'interleave.c', 'linear.c', 'pack.c', 'pack_flags.c',
  'plan.c', 'plugin.c', 'postings.c', 'precomputed.c', 'resident.c', 'reuse.c', 'row_cache.c',
  'row_list.c', 'scan.c', 'small_changes.c', 'square.c', 'tiles.c', cpu_analytics,
  name_prefix: '',
  link_with: cpu_kernels,
  dependencies: [accel, openmp],
  gnu_symbol_visibility: 'hidden',
  install: not library_only,
  install_dir: plugin_dir,
)
