solver_sources = files('fit.c', 'keeper.c', 'meter.c', 'snapshot.c',
  'smo/active.c', 'smo/attempt.c', 'smo/correction.c', 'smo/dual.c', 'smo/finer_sums.c',
  'smo/grades.c', 'smo/guess.c', 'smo/host_sums.c', 'smo/momentum.c', 'smo/newton_steps.c',
  'smo/pilot.c', 'smo/rough_fit.c', 'smo/round.c', 'smo/screening.c', 'smo/smo.c', 'smo/state.c',
  'smo/suspects.c', 'smo/working_set.c', 'gilbert/angle.c',
  'gilbert/fixed.c', 'gilbert/gilbert.c', 'gilbert/hulls.c', 'gilbert/quantised.c',
  'gilbert/rows.c', 'gilbert/steps.c', 'gilbert/emulator.c', 'gilbert/unround.c',
  'linear/descent.c', 'linear/hessian.c', 'linear/linear.c', 'linear/newton.c', 'linear/rows.c',
  'linear/saved.c', 'linear/slices.c', 'linear/square.c')
qr_sources = files('qr/ascent.c', 'qr/blas.c', 'qr/candidates.c', 'qr/dense.c', 'qr/factor.c',
  'qr/group.c', 'qr/newton.c', 'qr/primal.c', 'qr/qr.c', 'qr/slab.c', 'qr/tsqr.c')

solver_variants = []
foreach variant, flags : simd_variants
  solver_variants += static_library('local_' + variant, 'smo/local.c',
    c_args: flags + ['-DVARIANT=local_solve_' + variant], dependencies: accel)
  if variant.endswith('f64')
    solver_variants += static_library('linear_' + variant, 'linear/kernels.c',
      c_args: flags + ['-DVARIANT=linear_' + variant], dependencies: accel)
  endif
endforeach
