solver_variants = []
foreach variant, flags : simd_variants
  solver_variants += static_library('local_' + variant, 'local.c',
    c_args: flags + ['-DVARIANT=local_solve_' + variant], dependencies: accel)
  if variant.endswith('f64')
    solver_variants += static_library('exact_' + variant, 'exact_sum.c',
      c_args: flags + ['-DVARIANT=exact_sum_' + variant], dependencies: accel)
  endif
endforeach

solver_needs = [accel, base, openmp, dependency('threads')]
solver = declare_dependency(
  link_with: static_library('solver',
    'active.c', 'audit.c', 'columns.c', 'decider.c', 'dual.c', 'exact.c', 'fit.c', 'gram.c',
    'meter.c', 'newton_steps.c', 'offsets.c', 'reference.c', 'round.c', 'screen.c', 'self_test.c', 'smo.c',
    'suspects.c', 'transpose.c', 'twins.c', 'working_set.c',
    'gilbert/angle.c', 'gilbert/fixed.c', 'gilbert/gilbert.c', 'gilbert/hulls.c',
    'gilbert/quantised.c', 'gilbert/rows.c', 'gilbert/steps.c', 'gilbert/twin.c',
    'gilbert/unround.c',
    link_with: solver_variants,
    dependencies: solver_needs,
  ),
  dependencies: solver_needs,
)
