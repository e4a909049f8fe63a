evaluate_sources = files('assessment.c', 'metric.c', 'ranking.c', 'report.c', 'scorecard.c',
  'uncertainty.c')
