accel = declare_dependency(
  link_with: static_library('accel', 'backends.c', 'device.c', 'host.c', 'loader.c', 'simd/isa.c',
                            include_directories: root, dependencies: openmp),
  include_directories: root,
  dependencies: [dependency('dl'), libm],
)

# Each plug-in that can be built here adds itself.
plugins = []
subdir('simd')
subdir('cpu')
if not library_only
  subdir('xrt')
  subdir('gpu')
endif
