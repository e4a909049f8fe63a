store_sources = files('aliases.c', 'connection.c', 'contents.c', 'credentials.c', 'datasets.c',
  'db.c', 'draft.c', 'files.c', 'intake.c', 'items.c', 'jobs.c', 'models.c', 'old_schema.c', 'parts.c',
  'secrets.c', 'space.c', 'store.c', 'upkeep.c')
