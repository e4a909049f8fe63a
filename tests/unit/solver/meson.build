samples = declare_dependency(
  link_with: static_library('samples', 'samples.c', dependencies: solver),
  dependencies: solver,
)

conformance = executable('conformance', 'conformance.c', dependencies: samples)
