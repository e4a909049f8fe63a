samples = declare_dependency(
  link_with: static_library('samples', 'samples.c', dependencies: solver),
  dependencies: solver,
)

conformance = executable('conformance', 'conformance.c', dependencies: samples)
foreach isa : isas.keys()
  test('conformance-cpu-' + isa, conformance, args: 'cpu', depends: plugins,
       env: test_env + {'SVMPOOL_ISA': isa})
endforeach
