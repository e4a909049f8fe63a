libsvm_sources = files('import.c', 'libsvm_export.c', 'libsvm_import.c', 'liblinear_export.c',
  'liblinear_import.c', 'model_text.c', 'printer.c', 'to_bytes.c')
format_sources = []
format_needs = []
if not whole_project
  subdir_done()
endif

protobuf_c = dependency('libprotobuf-c', version: '>= 1.3.3')
# Debian 11 has the file only in ONNX's Python package.
onnx_dir = get_option('onnx_dir')
if not import('fs').is_file(onnx_dir / 'onnx.proto')
  onnx_dir = '/usr/lib/python3/dist-packages/onnx'
  assert(import('fs').is_file(onnx_dir / 'onnx.proto'), 'onnx.proto is not in -Donnx_dir')
endif
onnx_messages = custom_target(
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c'), '-I', onnx_dir, '--c_out=@OUTDIR@', 'onnx.proto'],
)

format_needs += protobuf_c
format_sources += [
  files(
    'export.c', 'native_export.c', 'onnx/classes.c', 'onnx/dates.c', 'onnx/decisions.c',
    'onnx/export.c', 'onnx/features.c', 'onnx/file.c', 'onnx/graph.c', 'onnx/matrix.c',
  ),
  onnx_messages,
]
