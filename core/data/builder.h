/* Collects what a parser finds. Rows, labels, weights and groups are lists, which may arrive in any
 * order and must end up equally long. The parser adds the place to a fault. */
#pragma once

#include "core/data/class_counter.h"
#include "core/data/options.h"
#include "core/data/row.h"

typedef struct Builder Builder;

/* The options outlive the builder. */
Builder *builder_new(const DatasetOptions *options);
void builder_free(Builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)
const DatasetOptions *builder_options(const Builder *builder);

/* A sorted row. Its zeros count towards the width. */
MUST_CHECK bool builder_add_row(Builder *builder, const Row *row, Fault *fault);
/* The column of a positional row's first value. Asking marks the dataset as positional. */
uint32_t builder_first_position(Builder *builder);
/* For positional rows that leave their zeros out. */
void builder_state_width(Builder *builder, size_t width);
/* Positional rows, in place of builder_add_row(). All have one width, and floats or else doubles.
 */
MUST_CHECK bool builder_add_dense(Builder *builder, const AccelMatrix *x, Fault *fault);

MUST_CHECK bool builder_add_label(Builder *builder, Label label, Fault *fault);
MUST_CHECK bool builder_add_weight(Builder *builder, double weight, Fault *fault);
/* The hash of the row's group. */
MUST_CHECK bool builder_add_group(Builder *builder, uint64_t group, Fault *fault);

/* Before any rows, if they will be those of this outline, which is no table's and outlives the
 * builder. They are then neither measured nor rewritten. */
void builder_follow_outline(Builder *builder, const Dataset *outline);
/* Another dataset's labels and weights, and the groups of one that is no table. */
MUST_CHECK bool builder_copy_lists(Builder *builder, const Dataset *source, Fault *fault);
/* The rows of one that is no table. Every call must prefer the same form. */
MUST_CHECK bool builder_copy_rows(Builder *builder, const Dataset *source, bool prefers_dense,
                                  Fault *fault);

/* For tables. A parser writes their cells here first. Their rows, which may hold NaN, are then
 * added between builder_begin_table() and builder_end_table(). */
Spool *builder_cells(Builder *builder);
void builder_begin_table(Builder *builder);
MUST_CHECK bool builder_end_table(Builder *builder, const json_t *description, Fault *fault);
MUST_CHECK bool builder_add_id(Builder *builder, const char *id, Fault *fault);
MUST_CHECK bool builder_add_time(Builder *builder, double time, Fault *fault);
/* Whether any labels or weights have been added. */
bool builder_has_lists(const Builder *builder);

/* `upload` has its format, size and hash filled in, and nothing else. */
Dataset *builder_finish(Builder *builder, const Summary *upload, Fault *fault);
