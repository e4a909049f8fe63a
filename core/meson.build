foreach folder : ['base', 'gram', 'decide', 'solver', 'analytics']
  subdir(folder)
endforeach

# What a bare GPU host can build.
solver_needs = [accel, openmp, dependency('threads')]
solver = declare_dependency(
  link_with: static_library('solver', fault_sources, gram_sources, decide_sources, solver_sources,
    analytics_sources, link_with: exact_variants + rounded_variants + solver_variants,
    dependencies: solver_needs),
  dependencies: solver_needs,
)
if solver_only
  subdir_done()
endif

foreach folder : ['program', 'wire', 'cost', 'text', 'data', 'prepare', 'model', 'evaluate', 'predict',
                  'job', 'run', 'train', 'search', 'promote']
  subdir(folder)
endforeach

# What libsvmpool stands on.
training_needs = [
  solver, glib, jansson, libm,
  dependency('libisal', version: '>= 2.30'),
  dependency('fmt', version: '>= 7.1').partial_dependency(compile_args: true, includes: true),
]
training_core = declare_dependency(
  link_with: static_library('training', base_sources, data_sources, prepare_sources, model_sources,
    libsvm_sources, evaluate_sources, predict_sources, job_sources, run_sources, train_sources,
    search_sources, promote_sources, cost_sources, text_sources, dependencies: training_needs),
  dependencies: training_needs,
)
if library_only
  subdir_done()
endif

core_needs = [
  training_core, format_needs, cc.find_library('bz2'), cc.find_library('csv'),
  dependency('liblzma', version: '>= 5.2'),
  dependency('zlib', version: '>= 1.2.11'),
  dependency('libcrypto', version: '>= 1.1.1'),
  dependency('yajl', version: '>= 2.1'),
  # Only its header is needed. qr loads OpenBLAS when a job needs it.
  dependency('openblas', version: '>= 0.3.13').partial_dependency(compile_args: true, includes: true),
]
core = declare_dependency(
  link_with: static_library('core', program_sources, wire_sources, upload_sources, format_sources,
    qr_sources, service_job_sources, dependencies: core_needs),
  dependencies: core_needs,
)
