store_sources = files('connection.c', 'credentials.c', 'datasets.c', 'db.c', 'items.c', 'jobs.c',
  'models.c', 'store.c', 'tasks.c', 'upkeep.c')
