model_dependencies = [data, solver, glib, jansson, libm, dependency('zlib')]
model = declare_dependency(
  link_with: static_library('model',
    'decision.c', 'describe.c', 'encoder.c', 'labels.c', 'libsvm_export.c', 'libsvm_import.c', 'matrix.c',
    'metrics.c', 'model.c', 'packing.c', 'predict.c', 'predict_csv.c', 'predict_json.c', 'probability.c',
    'report.c', 'scaler.c',
    dependencies: model_dependencies,
  ),
  dependencies: model_dependencies,
)
