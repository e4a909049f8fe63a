table_sources = files(
  'amount.c', 'catalogue.c', 'cell.c', 'dictionary.c', 'encode.c', 'grid.c', 'identifier.c',
  'infer.c', 'layout.c', 'left_out.c', 'names.c', 'options.c', 'parse_csv.c', 'read.c', 'records.c',
  'roles.c', 'schema.c', 'sheet.c', 'spellings.c', 'summary.c', 'survey.c', 'sweep.c', 'total.c',
  'unit.c',
)
