foreach name : ['scheduler', 'placement', 'simulation', 'store', 'wire', 'work']
  test('service ' + name,
    executable('test_service_' + name, 'test_@0@.c'.format(name), dependencies: [service, cmocka]),
    timeout: 120,
  )
endforeach

test('service store failures',
  executable('test_service_store_failures', 'test_store_failures.c', 'failures.c',
    dependencies: [service, cmocka]),
  timeout: 300,
  priority: 1, # the longest, so it starts first
)
