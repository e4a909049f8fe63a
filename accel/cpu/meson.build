cpu_kernels = []
foreach variant, flags : simd_variants
  cpu_kernels += static_library('cpu_kernels_' + variant, 'kernels.c',
    c_args: flags + ['-DVARIANT=cpu_kernels_' + variant],
    dependencies: [accel, openmp],
    gnu_symbol_visibility: 'hidden',
  )
endforeach

subdir('analytics')

plugins += shared_module('svmpool-cpu',
  'buffer.c', 'cache.c', 'linear.c', 'pack.c', 'plan.c', 'plugin.c', 'postings.c',
  'precomputed.c', 'scan.c', 'tiles.c',
  cpu_analytics,
  name_prefix: '',
  link_with: cpu_kernels,
  dependencies: [accel, openmp],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
)
