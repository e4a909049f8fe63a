solver = declare_dependency(
  link_with: static_library('solver', 'reference.c', dependencies: [accel, base, openmp]),
  dependencies: [accel, base, openmp],
)
