cpu_analytics = files('points.c', 'sort.c', 'statistics.c')
foreach variant, flags : simd_variants
  if variant.endswith('f64')
    cpu_kernels += static_library('analytics_' + variant, 'kernels.c',
      c_args: flags + ['-DVARIANT=analytics_' + variant],
      dependencies: accel,
      gnu_symbol_visibility: 'hidden',
    )
  endif
endforeach
