search_sources = files('adaptive.c', 'documents.c', 'ladder.c', 'part.c', 'search.c', 'trials.c',
  'verdict.c')
