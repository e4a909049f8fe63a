data_libraries = [
  base, glib, jansson, libm,
  dependency('libcrypto'), dependency('yajl'),
  dependency('zlib'), dependency('liblzma'), cc.find_library('bz2'),
  cc.find_library('csv'),
]

data = declare_dependency(
  link_with: static_library('data',
    'builder.c', 'census.c', 'complaint.c', 'csv_cell.c', 'decompress.c', 'describe.c', 'files.c',
    'lines.c', 'number.cpp', 'parse_edges.c', 'parse_json.c', 'parse_libsvm.c', 'reader.c',
    'recode.c', 'row.c', 'sniff.c', 'spool.c', 'spread.c', 'storage.c', 'warning.c',
    'table/catalogue.c', 'table/cell.c', 'table/dictionary.c', 'table/encode.c', 'table/grid.c',
    'table/identifier.c', 'table/infer.c', 'table/layout.c', 'table/options.c', 'table/parse_csv.c',
    'table/read.c', 'table/records.c', 'table/roles.c', 'table/schema.c', 'table/sheet.c',
    'table/spellings.c', 'table/summary.c', 'table/survey.c',
    dependencies: data_libraries,
  ),
  dependencies: data_libraries,
)
