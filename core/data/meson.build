data_libraries = [
  base, glib, jansson, libm,
  dependency('libcrypto'), dependency('yajl'),
  dependency('zlib'), dependency('liblzma'), cc.find_library('bz2'),
]

data = declare_dependency(
  link_with: static_library('data',
    'builder.c', 'census.c', 'complaint.c', 'decompress.c', 'describe.c', 'number.cpp',
    'parse_json.c', 'parse_libsvm.c', 'reader.c', 'row.c', 'spool.c', 'spread.c', 'storage.c',
    'lines.c', 'parse_edges.c',
    dependencies: data_libraries,
  ),
  dependencies: data_libraries,
)
