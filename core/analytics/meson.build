analytics_sources = files('clusters.c', 'common.c', 'correlation.c', 'distribution.c', 'graph.c',
  'kmeans.c', 'pairwise.c', 'paths.c', 'profile.c')
