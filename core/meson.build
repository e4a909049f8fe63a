base = declare_dependency(
  link_with: static_library('base', 'fault.c', include_directories: root),
  include_directories: root,
)

subdir('solver')
subdir('analytics')
if not solver_only
  subdir('data')
  subdir('model')
  subdir('solver/qr')
  subdir('wire')
  subdir('job')
  subdir('run')
  subdir('train')
  subdir('search')

  # One library, since a job reaches its type and its solver through their tables.
  job_dependencies = [model, analytics, qr, wire]
  job = declare_dependency(
    link_with: static_library('job', job_sources, run_sources, train_sources, search_sources,
                              dependencies: job_dependencies),
    dependencies: job_dependencies,
  )
endif
