if not has_cuda
  subdir_done()
endif

# It stands in for NVIDIA's library wherever LD_LIBRARY_PATH names this folder. Never install it.
cuda_sim = shared_library('cuda',
  'driver.c', 'execute.c', 'memory.c', 'operations.c', 'parse.c', 'trap.c',
  soversion: '1',
  include_directories: root,
  dependencies: [cuda_headers, libm],
  c_args: ['-ffp-contract=off', '-fno-math-errno'],
  link_args: '-Wl,-Bsymbolic',
  override_options: 'optimization=2',
)
cuda_sim_env = test_env + {'LD_LIBRARY_PATH': meson.current_build_dir()}

test('cuda sim finds faults',
  executable('test_cuda_sim', 'test_faults.c', link_with: cuda_sim,
             dependencies: [cuda_headers, cmocka]),
  env: cuda_sim_env,
  suite: 'cuda',
)
