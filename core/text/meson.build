text_sources = files('corpus.c', 'relevance.c', 'term_index.c', 'tokenizer.c', 'vocabulary.c')
