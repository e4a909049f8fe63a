# Only OpenBLAS's header is needed here: blas.c loads the library when a job needs it.
qr_needs = [model, dependency('openblas').partial_dependency(compile_args: true, includes: true)]
qr = declare_dependency(
  link_with: static_library('qr',
    'ascent.c', 'blas.c', 'candidates.c', 'dense.c', 'factor.c', 'group.c', 'newton.c', 'primal.c',
    'qr.c', 'slab.c', 'tsqr.c',
    dependencies: qr_needs,
  ),
  dependencies: model,
)
