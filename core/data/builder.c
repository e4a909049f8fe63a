#include "core/data/builder.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/matrix.h"
#include "core/data/row_spools.h"
#include "core/data/spread.h"

#define MAX_ROWS UINT32_MAX

struct Builder {
    const DatasetOptions *options;
    Spool sections[SECTION_COUNT];
    RowSpools rows;
    Spread spread;
    const Dataset *outline; /* or NULL */
    ClassCounter classes;

    uint64_t labels;
    uint64_t weights;
    uint64_t groups;

    uint64_t columns;    /* above every column named */
    size_t shortest_row; /* zeros included */
    bool names_column_0;
    bool positional;
    bool width_stated;
    bool table;
    bool any_weight_positive;
};

Builder *builder_new(const DatasetOptions *options)
{
    Builder *builder = g_new0(Builder, 1);
    builder->options = options;
    builder->classes.max_classes =
        options->max_classes ? options->max_classes : DATASET_MAX_CLASSES;
    builder->shortest_row = SIZE_MAX;
    builder->rows.sections = builder->sections;
    sections_init(builder->sections, options);
    return builder;
}

void builder_free(Builder *builder)
{
    for (Section s = 0; s < SECTION_COUNT; s++)
        spool_clear(&builder->sections[s]);
    spread_clear(&builder->spread);
    class_counter_clear(&builder->classes);
    g_free(builder);
}

uint32_t builder_first_position(Builder *builder)
{
    builder->positional = true;
    return builder->options->zero_based ? 0 : 1;
}

void builder_state_width(Builder *builder, size_t width)
{
    builder->width_stated = true;
    builder->columns = builder_first_position(builder) + width;
}

static bool add_rows(Builder *builder, const AccelMatrix *x, Fault *fault)
{
    if (builder->rows.rows + x->rows > MAX_ROWS)
        return fault_set(fault, ERR_TOO_MANY_ROWS,
                         "the dataset is past the limit of %" PRIu32 " rows", MAX_ROWS);
    if (!builder->table && !builder->outline)
        spread_add(&builder->spread, x);
    return row_spools_add(&builder->rows, x, fault);
}

bool builder_add_row(Builder *builder, const Row *row, Fault *fault)
{
    builder->shortest_row = MIN(builder->shortest_row, row->count);
    if (row->count) {
        builder->names_column_0 |= row->column[0] == 0;
        builder->columns = MAX(builder->columns, row->column[row->count - 1] + UINT64_C(1));
    }
    const uint64_t start[] = {0, row->count};
    return add_rows(builder,
                    &(AccelMatrix){1, builder->columns, start, row->column, .value = row->value},
                    fault);
}

bool builder_add_dense(Builder *builder, const AccelMatrix *x, Fault *fault)
{
    builder_state_width(builder, dense_width(x));
    return add_rows(builder, x, fault);
}

bool builder_add_label(Builder *builder, Label label, Fault *fault)
{
    builder->labels++;
    return class_counter_add(&builder->classes, &label, fault) &&
           spool_append(&builder->sections[SECTION_LABEL], &label.value, sizeof label.value, fault);
}

bool builder_add_weight(Builder *builder, double weight, Fault *fault)
{
    if (weight < 0)
        return fault_set(fault, ERR_NEGATIVE_WEIGHT, "the weight %g is negative", weight);
    builder->any_weight_positive |= weight > 0;
    builder->weights++;
    return spool_append(&builder->sections[SECTION_WEIGHT], &weight, sizeof weight, fault);
}

bool builder_add_group(Builder *builder, uint64_t group, Fault *fault)
{
    builder->groups++;
    return spool_append(&builder->sections[SECTION_GROUP], &group, sizeof group, fault);
}

void builder_follow_outline(Builder *builder, const Dataset *outline)
{
    builder->outline = outline;
    row_spools_expect(&builder->rows, &outline->x);
}

bool builder_copy_lists(Builder *builder, const Dataset *source, Fault *fault)
{
    for (size_t r = 0, work = 0; r < source->x.rows; r++) {
        if (!pace_after(&builder->options->pace, &work, sizeof *source->y, fault) ||
            (source->weight && !builder_add_weight(builder, source->weight[r], fault)) ||
            (source->group && !source->table &&
             !builder_add_group(builder, source->group[r], fault)))
            return false;
        if (!source->y)
            continue;
        const char *text = source->label_names ? source->label_names[(size_t)source->y[r]] : ".";
        Label label = {source->labels, text, text + strlen(text), source->y[r]};
        if (!builder_add_label(builder, label, fault))
            return false;
    }
    return true;
}

static bool copy_row(Builder *builder, const AccelMatrix *x, size_t row, bool dense,
                     uint32_t *column, double *value, Fault *fault)
{
    if (builder->outline) {
        const AccelMatrix alone = matrix_slice(x, row, 1);
        return add_rows(builder, &alone, fault);
    }
    if (dense) {
        row_to_doubles(x, row, 1, x->columns - 1, value);
        return add_rows(builder, &(AccelMatrix){1, x->columns, .value = value, .first_column = 1},
                        fault);
    }
    const uint64_t start[] = {0, row_to_sparse(x, row, column, value)};
    return add_rows(builder, &(AccelMatrix){1, builder->columns, start, column, .value = value},
                    fault);
}

bool builder_copy_rows(Builder *builder, const Dataset *source, bool prefers_dense, Fault *fault)
{
    const AccelMatrix *x = &source->x;
    bool dense = prefers_dense && source->positional;
    builder->columns = MAX(builder->columns, source->features ? x->columns : 0);
    builder->names_column_0 |= source->base == 0;
    builder->shortest_row = MIN(builder->shortest_row, source->dense ? source->features : 0);
    if (source->positional)
        builder_state_width(builder, source->features);

    size_t longest = dense ? source->features : 0;
    for (size_t row = 0; row < x->rows; row++)
        longest = MAX(longest, row_length(x, row));
    g_autofree uint32_t *column = g_new(uint32_t, longest + 1);
    g_autofree double *value = g_new(double, longest + 1);
    for (size_t row = 0, work = 0; row < x->rows; row++) {
        dataset_pass_row(source, row);
        if (!copy_row(builder, x, row, dense, column, value, fault) ||
            !pace_after(&builder->options->pace, &work, (row_length(x, row) + 1) * sizeof *value,
                        fault))
            return false;
    }
    return true;
}

const DatasetOptions *builder_options(const Builder *builder)
{
    return builder->options;
}

bool builder_has_lists(const Builder *builder)
{
    return builder->labels || builder->weights;
}

Spool *builder_cells(Builder *builder)
{
    return &builder->sections[SECTION_CELL];
}

void builder_begin_table(Builder *builder)
{
    builder->table = true;
}

bool builder_end_table(Builder *builder, const json_t *description, Fault *fault)
{
    g_autofree char *text = json_dumps(description, JSON_COMPACT | JSON_SORT_KEYS);
    return text ? spool_append(&builder->sections[SECTION_TABLE], text, strlen(text), fault)
                : fault_no_memory(fault);
}

bool builder_add_id(Builder *builder, const char *id, Fault *fault)
{
    return spool_append(&builder->sections[SECTION_ID], id, strlen(id) + 1, fault);
}

bool builder_add_time(Builder *builder, double time, Fault *fault)
{
    time += 0.0; /* so that -0 is 0 */
    return spool_append(&builder->sections[SECTION_TIME], &time, sizeof time, fault);
}

static bool check_length(const Builder *builder, uint64_t count, const char *what, Fault *fault)
{
    return count == 0 || count == builder->rows.rows ||
           fault_set(fault, ERR_LENGTH_MISMATCH,
                     "the number of %s is %" PRIu64 ", but the number of rows is %" PRIu64, what,
                     count, builder->rows.rows);
}

static bool check_whole(const Builder *builder, Fault *fault)
{
    if (builder->rows.rows == 0)
        return fault_set(fault, ERR_NO_ROWS, "the dataset has no rows");
    if (builder->rows.rows == 1 && !builder->columns && !builder->table &&
        builder->classes.kind == LABELS_TEXT) {
        fault_set(fault, ERR_NO_ROWS, "the data is a single word");
        return fault_advise(fault, "With curl, put @ before a file's name.");
    }
    const char *unused = builder->table ? NULL : table_options_first(builder->options->table);
    if (unused)
        return fault_set(fault, ERR_UNUSED_PARAMETER,
                         "%s applies only to CSV and JSON records, and the data is neither",
                         unused);
    if (builder->weights && !builder->any_weight_positive)
        return fault_set(fault, ERR_NO_ROWS, "every weight is 0, which leaves no rows");
    return check_length(builder, builder->labels, "labels", fault) &&
           check_length(builder, builder->weights, "weights", fault) &&
           check_length(builder, builder->groups, "groups", fault);
}

Dataset *builder_finish(Builder *builder, const Summary *upload, Fault *fault)
{
    if (!check_whole(builder, fault) ||
        !class_counter_write(&builder->classes, builder->sections, fault))
        return NULL;

    Summary summary = *upload;
    summary.rows = builder->rows.rows;
    summary.labels = builder->classes.kind;
    summary.positional = builder->positional;
    summary.base = builder->positional ? builder_first_position(builder) : !builder->names_column_0;
    summary.features = builder->columns ? builder->columns - summary.base : 0;
    summary.dense = builder->width_stated || builder->shortest_row == summary.features;
    if (builder->outline) {
        summary.variance = builder->outline->variance;
        summary.widest = builder->outline->widest;
        summary.narrowest = builder->outline->narrowest;
    } else {
        spread_summarise(&builder->spread, &summary);
    }
    if (!row_spools_finish(&builder->rows, &summary, builder->options, fault))
        return NULL;
    return dataset_from_sections(&summary, builder->sections, builder->options->schema, fault);
}
