subdir('formats')
model_sources = files('centres.c', 'describe.c', 'fingerprints.c', 'labels.c', 'model.c',
  'packing.c', 'probability.c', 'stored_encoder.c', 'strongest_words.c', 'threshold.c', 'weights.c')
