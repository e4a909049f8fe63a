data_sources = files('borrowed.c', 'builder.c', 'checksum.c', 'class_counter.c', 'date.c',
  'date_encoding.c', 'dense_moments.c', 'describe.c', 'diagnostic.c', 'files.c', 'header.c',
  'leaks.c', 'row.c', 'row_spools.c', 'spool.c', 'spread.c', 'statistics.c', 'storage.c',
  'storage_read.c', 'storage_write.c', 'text_statistics.c', 'table/amount.c', 'table/catalogue.c',
  'table/cell.c', 'table/cell_grid.c', 'table/count.c', 'table/dates.c', 'table/dictionary.c',
  'table/find_group.c', 'table/identifier.c', 'table/infer.c', 'table/layout.c', 'table/left_out.c',
  'table/names.c', 'table/options.c', 'table/pieces.c', 'table/pool.c', 'table/prose.c',
  'table/read.c', 'table/roles.c', 'table/row_keys.c', 'table/schema.c', 'table/sheet.c',
  'table/spellings.c', 'table/summary.c', 'table/sweep.c', 'table/total.c', 'table/unit.c',
  'table/write_rows.c', 'formats/records.c', 'csv_cell.c', 'verify.c')
# libsvmpool does without these.
upload_sources = files('append/chain.c', 'append/join.c', 'formats/decompress.c',
  'formats/hasher.c', 'formats/lines.c', 'formats/parse_csv.c', 'formats/parse_edges.c',
  'formats/parse_json.c', 'formats/parse_libsvm.c', 'formats/parse_numpy.c', 'formats/reader.c',
  'formats/recode.c', 'formats/sniff.c', 'formats/surrogates.c', 'numpy/csr_rows.c',
  'numpy/dense_rows.c', 'numpy/held_array.c', 'numpy/npy.c', 'numpy/zip.c')
