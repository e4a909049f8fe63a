/* Kernel rows in float: 16 features a word, against 8 vectors. */
typedef float real;
#define REAL_EXP expf
#define ROWS_KERNEL svm_rows32_v1

#include "rows.h"
