prepare_sources = files('encoder.c', 'scaler.c')
