executable('solve', 'solve.c', dependencies: samples)
if has_simulated_card
  subdir('paper_card')
endif
