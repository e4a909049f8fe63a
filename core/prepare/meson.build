prepare_sources = files('encoder.c', 'scaler.c', 'training_texts.c')
