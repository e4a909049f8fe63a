foreach folder : ['base', 'gram', 'decide', 'solver', 'analytics']
  subdir(folder)
endforeach

# What a bare GPU host can build.
solver_needs = [accel, openmp, dependency('threads')]
solver = declare_dependency(
  link_with: static_library('solver', fault_sources, gram_sources, decide_sources, solver_sources,
    analytics_sources, link_with: exact_variants + local_variants, dependencies: solver_needs),
  dependencies: solver_needs,
)
if solver_only
  subdir_done()
endif

foreach folder : ['program', 'wire', 'data', 'prepare', 'model', 'evaluate', 'predict', 'job', 'run',
                  'train', 'search']
  subdir(folder)
endforeach

core_needs = [
  solver, glib, jansson, libm, format_needs, cc.find_library('bz2'), cc.find_library('csv'),
  dependency('libcrypto', version: '>= 1.1.1'),
  dependency('liblzma', version: '>= 5.2'),
  dependency('yajl', version: '>= 2.1'),
  dependency('zlib', version: '>= 1.2.11'),
  # Only their headers are needed. qr loads OpenBLAS when a job needs it.
  dependency('fmt', version: '>= 7.1').partial_dependency(compile_args: true, includes: true),
  dependency('openblas', version: '>= 0.3.13').partial_dependency(compile_args: true, includes: true),
]
core = declare_dependency(
  link_with: static_library('core', base_sources, program_sources, wire_sources, data_sources,
    prepare_sources, model_sources, format_sources, evaluate_sources, predict_sources, qr_sources,
    job_sources, run_sources, train_sources, search_sources, dependencies: core_needs),
  dependencies: core_needs,
)
