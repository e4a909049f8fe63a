program_sources = files('disk.c', 'heap.c', 'log.c', 'process.c', 'program.c', 'sha256.c')
