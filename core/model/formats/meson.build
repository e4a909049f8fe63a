onnx_includes = dependency('libprotobuf-c').get_variable('includedir') / 'onnx'
onnx_messages = custom_target(
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c'), '-I', onnx_includes, '--c_out=@OUTDIR@', 'onnx.proto'],
)

format_sources = [
  files(
    'export.c', 'libsvm_export.c', 'libsvm_import.c', 'printer.c', 'onnx/classes.c',
    'onnx/decisions.c', 'onnx/export.c', 'onnx/features.c', 'onnx/file.c', 'onnx/graph.c',
    'onnx/matrix.c',
  ),
  onnx_messages,
]
