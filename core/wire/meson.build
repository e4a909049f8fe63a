wire_sources = files('message.c', 'values.c')
