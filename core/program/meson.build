program_sources = files('log.c', 'process.c', 'program.c')
