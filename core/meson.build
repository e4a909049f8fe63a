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
endif
