decide_sources = files('decider.c', 'evaluator.c', 'frame.c', 'joined.c', 'resident.c', 'screen.c',
                       'sieve.c', 'stage.c', 'weighing.c')

rounded_variants = []
foreach variant, flags : simd_variants
  if variant.endswith('f32') and not variant.startswith('portable')
    rounded_variants += static_library('rounded_' + variant, 'rounded_kernels.c',
      c_args: flags + ['-DVARIANT=rounded_' + variant], dependencies: accel)
  endif
endforeach
if 'avx512' in isas
  rounded_variants += static_library('rounded_winograd', 'rounded_kernels.c',
    c_args: simd_variants['avx512_f32'] + ['-DVARIANT=rounded_winograd', '-DWINOGRAD'],
    dependencies: accel)
endif
