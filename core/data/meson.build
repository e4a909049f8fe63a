data_libraries = [
  base, glib, jansson, libm,
  dependency('libcrypto'), dependency('yajl'),
  dependency('zlib'), dependency('liblzma'), cc.find_library('bz2'),
  cc.find_library('csv'),
]

subdir('table')

data = declare_dependency(
  link_with: static_library('data',
    'builder.c', 'census.c', 'complaint.c', 'csv_cell.c', 'decompress.c', 'describe.c', 'files.c',
    'leaks.c', 'lines.c', 'number.cpp', 'parse_edges.c', 'parse_json.c', 'parse_libsvm.c',
    'reader.c', 'recode.c', 'row.c', 'sniff.c', 'spool.c', 'spread.c', 'statistics.c', 'storage.c',
    'surrogates.c', 'warning.c', table_sources,
    dependencies: data_libraries,
  ),
  dependencies: data_libraries,
)
