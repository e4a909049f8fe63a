predict_sources = files('decision.c', 'match.c', 'predict.c', 'predict_csv.c', 'predict_plan.c',
  'predictor.c', 'ranges.c', 'score.c')
