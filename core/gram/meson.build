gram_sources = files('audit.c', 'columns.c', 'decay_table.c', 'duplicates.c', 'exact.c',
  'exact_patterns.c', 'gram.c', 'kernel_functions.c', 'offsets.c', 'self_test.c', 'transpose.c',
  'winograd.c')

exact_variants = []
foreach variant, flags : simd_variants
  if variant.endswith('f64')
    sources = ['exact_sum.c'] + (variant.startswith('avx512') ? ['winograd_sum.c'] : [])
    exact_variants += static_library('exact_' + variant, sources,
      c_args: flags + ['-DVARIANT=exact_sum_' + variant], dependencies: accel)
  endif
endforeach
