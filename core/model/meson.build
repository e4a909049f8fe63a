onnx_includes = dependency('libprotobuf-c').get_variable('includedir') / 'onnx'
onnx_messages = custom_target(
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c'), '-I', onnx_includes, '--c_out=@OUTDIR@', 'onnx.proto'],
)

model_dependencies = [data, solver, glib, jansson, libm, dependency('zlib'), dependency('libprotobuf-c')]
model = declare_dependency(
  link_with: static_library('model',
    'centres.c', 'decision.c', 'describe.c', 'encoder.c', 'labels.c', 'libsvm_export.c',
    'libsvm_import.c', 'match.c', 'matrix.c', 'metrics.c', 'model.c', 'onnx.c', 'onnx_graph.c',
    'packing.c', 'predict.c', 'predict_csv.c', 'predict_json.c', 'probability.c', 'report.c',
    'scaler.c', 'score.c', onnx_messages,
    dependencies: model_dependencies,
  ),
  dependencies: model_dependencies,
)
