gram_sources = files('audit.c', 'columns.c', 'decay_table.c', 'duplicates.c', 'exact.c',
  'exact_patterns.c', 'gram.c', 'kernel_functions.c', 'offsets.c', 'self_test.c', 'transpose.c')

exact_variants = []
foreach variant, flags : simd_variants
  if variant.endswith('f64')
    exact_variants += static_library('exact_' + variant, 'exact_sum.c',
      c_args: flags + ['-DVARIANT=exact_sum_' + variant], dependencies: accel)
  endif
endforeach
