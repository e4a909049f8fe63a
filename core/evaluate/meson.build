evaluate_sources = files('metric.c', 'report.c', 'scorecard.c')
