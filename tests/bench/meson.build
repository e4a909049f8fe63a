executable('solve', 'solve.c', dependencies: samples)
