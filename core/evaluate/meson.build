evaluate_sources = files('metric.c', 'metrics.c', 'report.c')
