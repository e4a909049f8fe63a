analytics_conformance = executable('analytics-conformance', 'conformance.c',
                                   dependencies: [analytics, samples])
foreach isa : isas.keys()
  test('analytics-conformance-cpu-' + isa, analytics_conformance, args: 'cpu', depends: plugins,
       env: test_env + {'SVMPOOL_ISA': isa}, suite: 'analytics')
endforeach
