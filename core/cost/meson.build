cost_sources = files('rates.c', 'work.c')
