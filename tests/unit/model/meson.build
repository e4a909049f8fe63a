model_fixtures = declare_dependency(
  link_with: static_library('model_fixtures', 'fixtures.c', dependencies: data_checks),
  dependencies: data_checks,
)

foreach name : ['spec', 'resolve', 'run', 'checkpoint',
                'search', 'format', 'import', 'scaler', 'statistics',
                'assessment']
  test('model ' + name,
    executable('test_model_' + name, 'test_@0@.c'.format(name), dependencies: model_fixtures),
    env: test_env,
    depends: plugins,
    timeout: 120,
  )
endforeach
