search_sources = files('adaptive.c', 'documents.c', 'ladder.c', 'optimism.c', 'part.c', 'search.c',
  'trials.c', 'verdict.c')
