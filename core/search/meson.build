search_sources = files('documents.c', 'search.c', 'trials.c')
