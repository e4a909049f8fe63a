foreach name : ['exact', 'sieve']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [samples, cmocka])
  foreach isa : tested_isas
    test(name + '-' + isa, program, env: {'SVMPOOL_ISA': isa}, timeout: 120)
  endforeach
endforeach

test('winograd', executable('test_winograd', 'test_winograd.c', dependencies: [samples, cmocka]))
