promote_sources = files('chance.c', 'contest.c', 'promotion.c', 'unseen.c', 'vector_rows.c')
