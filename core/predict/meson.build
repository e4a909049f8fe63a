predict_sources = files('batch_plan.c', 'decision.c', 'match.c','predict_csv.c',
  'predict_json.c', 'predictor.c', 'ranges.c', 'scored_rows.c', 'scorer.c')
