program_sources = files('disk.c', 'log.c', 'process.c', 'program.c', 'sha256.c')
