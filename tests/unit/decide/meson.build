foreach name : ['exact', 'sieve']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [samples, cmocka])
  foreach isa, choice : tested_products
    test(name + '-' + isa, program, env: choice, timeout: 120)
  endforeach
endforeach

test('winograd', executable('test_winograd', 'test_winograd.c', dependencies: [samples, cmocka]))
