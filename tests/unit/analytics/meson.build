analytics_conformance = executable('analytics-conformance', 'conformance.c',
                                   dependencies: [solver, samples])
foreach isa, choice : tested_isas
  test('analytics-conformance-cpu-' + isa, analytics_conformance, args: 'cpu', depends: plugins,
       env: test_env + choice, suite: 'analytics')
endforeach

if opencl.found()
  test('analytics-conformance-opencl', analytics_conformance, args: 'opencl:0', depends: plugins,
       env: opencl_env, suite: 'analytics', timeout: 600)
  if find_program('oclgrind', required: false).found()
    test('analytics-races', find_program('../gpu/under-oclgrind'),
         args: [analytics_conformance, 'opencl:0', 'tiny'], depends: plugins, env: test_env,
         suite: 'analytics', timeout: 600)
  endif
endif

if has_cuda
  test('cuda sim analytics', analytics_conformance, args: 'cuda:sim', depends: [plugins, cuda_sim],
       env: cuda_sim_env, suite: 'cuda', timeout: 600)
endif

test('analytics', executable('test_analytics', 'test_analytics.c', dependencies: [solver, cmocka]),
     depends: plugins, env: test_env + {'OMP_WAIT_POLICY': 'passive'}, suite: 'analytics')
