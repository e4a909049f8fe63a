promote_sources = files('chance.c', 'contest.c', 'promotion.c', 'support_check.c', 'unseen.c')
