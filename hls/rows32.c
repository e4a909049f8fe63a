/* Kernel rows in float: 16 features a word, against 8 vectors. */
#include "word.h"

typedef float real;
typedef FloatWord Word;
#define REAL_EXP expf
#define ROWS_KERNEL svm_rows32_v1

#include "rows.h"
