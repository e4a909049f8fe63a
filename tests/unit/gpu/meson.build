gpu_rounds = executable('rounds', 'rounds.c', dependencies: samples)
gpu_fits = executable('fits', 'fits.c', dependencies: samples)

test('gpu row cache',
  executable('test_row_cache', 'test_row_cache.c', link_with: gpu_host,
             dependencies: [accel, cmocka]),
  suite: 'gpu',
)

if opencl.found()
  opencl_env = test_env + {
    'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'pocl.supp',
  }
  foreach name, program : {'conformance': conformance, 'rounds': gpu_rounds, 'fits': gpu_fits}
    test('opencl ' + name, program, args: 'opencl:0', env: opencl_env, depends: plugins,
         suite: 'gpu', timeout: 600)
  endforeach

  if find_program('oclgrind', required: false).found()
    test('opencl races', find_program('under-oclgrind'), args: [gpu_rounds, 'opencl:0', 'tiny'],
         env: test_env, depends: plugins, suite: 'gpu', timeout: 600)
  endif
endif

if has_cuda
  foreach name, command : {'conformance': [conformance, []], 'rounds': [gpu_rounds, 'tiny'],
                           'fits': [gpu_fits, 'small']}
    test('cuda sim ' + name, command[0], args: ['cuda:sim', command[1]], env: cuda_sim_env,
         depends: [plugins, cuda_sim], suite: 'cuda', timeout: 600)
  endforeach
endif
