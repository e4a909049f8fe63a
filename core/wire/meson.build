wire_needs = [base, glib, jansson]
wire = declare_dependency(
  link_with: static_library('wire', 'log.c', 'message.c', 'process.c', 'program.c', 'values.c',
    dependencies: wire_needs),
  dependencies: wire_needs,
)
