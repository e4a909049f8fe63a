data_checks = declare_dependency(
  link_with: static_library('data_checks', 'checks.c', 'table_checks.c',
    dependencies: [core, cmocka],
  ),
  compile_args: '-DINPUTS="@0@"'.format(meson.project_source_root() / 'tests/inputs'),
  dependencies: [core, cmocka],
)

foreach name : ['libsvm', 'json', 'stream', 'file', 'table', 'inference', 'dense', 'dates',
  'append', 'text']
  test('data ' + name,
    executable('test_data_' + name, 'test_@0@.c'.format(name), dependencies: data_checks),
    timeout: 120,
  )
endforeach
