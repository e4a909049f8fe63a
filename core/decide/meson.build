decide_sources = files('decider.c', 'screen.c')
