model_fixtures = declare_dependency(
  link_with: static_library('model_fixtures', 'fixtures.c', dependencies: data_checks),
  dependencies: data_checks,
)

foreach name : ['spec', 'resolve', 'run', 'search', 'format', 'import', 'scaler', 'statistics',
                'assessment', 'chance']
  test('model ' + name,
    executable('test_model_' + name, 'test_@0@.c'.format(name), dependencies: model_fixtures),
    env: test_env,
    depends: plugins,
    timeout: 120,
  )
endforeach

checkpoint = executable('test_model_checkpoint', 'test_checkpoint.c', dependencies: model_fixtures)
test('model checkpoint', checkpoint, args: 'cpu', env: test_env, depends: plugins, timeout: 120)
if opencl.found()
  test('model checkpoint across back ends', checkpoint, args: ['cpu', 'opencl:0', 'opencl:0'],
       env: opencl_env, depends: plugins, suite: 'gpu', timeout: 600)
endif
