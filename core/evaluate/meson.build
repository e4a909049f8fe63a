evaluate_sources = files('assessment.c', 'metric.c', 'ranked_row.c', 'ranking.c', 'report.c',
  'scorecard.c', 'uncertainty.c')
