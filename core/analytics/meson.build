analytics = declare_dependency(
  link_with: static_library('analytics',
    'clusters.c', 'common.c', 'correlation.c', 'distribution.c', 'graph.c', 'kmeans.c',
    'pairwise.c', 'paths.c', 'profile.c', 'transpose.c',
    dependencies: solver,
  ),
  dependencies: solver,
)
