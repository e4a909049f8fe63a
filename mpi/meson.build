mpi = dependency('ompi-c', version: '>= 4.1', required: get_option('mpi'), include_type: 'system')
if mpi.found()
  executable('svmpool-qr', 'main.c', 'shards.c', 'world.c',
    dependencies: [core, mpi],
    install: true,
  )
endif
