samples = declare_dependency(
  link_with: static_library('samples', 'samples.c', dependencies: solver),
  dependencies: solver,
)

conformance = executable('conformance', 'conformance.c', dependencies: samples)
foreach isa, choice : tested_products
  test('conformance-cpu-' + isa, conformance, args: 'cpu', depends: plugins, env: test_env + choice)
endforeach

fixture = static_library('solver_fixture', 'fixture.c', 'machine.c', dependencies: [samples, cmocka])
foreach name : ['smo', 'trust', 'dense', 'large', 'flags', 'screening', 'linear', 'resident']
  program = executable('test_' + name, 'test_@0@.c'.format(name), link_with: fixture,
                       dependencies: [samples, cmocka])
  foreach isa, choice : name in ['flags', 'linear'] ? tested_isas : tested_products
    test(name + '-' + isa, program, depends: plugins, env: test_env + choice, timeout: 300)
  endforeach
endforeach

triples = executable('test_triples', 'test_triples.c', link_with: fixture,
                     dependencies: [samples, cmocka])
test('triples', triples, depends: plugins, env: test_env)
