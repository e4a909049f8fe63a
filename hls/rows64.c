/* Kernel rows in double: 8 features a word, against 4 vectors. */
#include "word.h"

typedef double real;
typedef DoubleWord Word;
#define REAL_EXP exp
#define ROWS_KERNEL svm_rows64_v1
#define HELD_IN_URAM /* the float kernel beside it has the block RAM */

#include "rows.h"
