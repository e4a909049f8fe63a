/* A dataset's rows on their way into its first three sections. They are written in the form in
 * which they come. Once all are known, they are rewritten if another form suits them better. */
#pragma once

#include "core/data/options.h"
#include "core/data/storage.h"

typedef enum {
    ROWS_SPARSE,
    ROWS_FLOAT32, /* these two are dense */
    ROWS_FLOAT64,
} RowForm;

/* Starts as {.sections}. */
typedef struct {
    Spool *sections;
    RowForm form;
    size_t first_column, width; /* of dense rows */
    uint64_t rows;
    uint64_t nonzeros;
    bool needs_doubles; /* some value is not a float */
    bool form_is_final;
} RowSpools;

/* Before any rows, if all of them are known to end in the form and width of x. */
void row_spools_expect(RowSpools *spools, const AccelMatrix *x);
/* Otherwise all the rows of a dataset come in one form and, if they are dense, in one width. */
MUST_CHECK bool row_spools_add(RowSpools *spools, const AccelMatrix *x, Fault *fault);
/* Reads the summary's `base` and `features`. */
MUST_CHECK bool row_spools_finish(RowSpools *spools, const Summary *summary,
                                  const DatasetOptions *options, Fault *fault);
