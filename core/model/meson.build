subdir('formats')

model_dependencies = [data, solver, glib, jansson, libm, dependency('zlib'), dependency('libprotobuf-c')]
model = declare_dependency(
  link_with: static_library('model',
    'centres.c', 'decision.c', 'describe.c', 'encoder.c', 'labels.c', 'match.c', 'matrix.c',
    'metric.c', 'metrics.c', 'model.c', 'number_text.cpp', 'packing.c', 'predict.c', 'predict_csv.c',
    'predict_plan.c', 'predictor.c', 'probability.c', 'ranges.c', 'report.c', 'scaler.c', 'score.c',
    'weights.c', format_sources,
    dependencies: model_dependencies,
  ),
  dependencies: model_dependencies,
)
