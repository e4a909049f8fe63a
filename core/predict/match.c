#include "core/predict/match.h"

#include "core/base/warning.h"

static bool refuse_width(const Model *model, const Dataset *rows, Fault *fault)
{
    return fault_set(fault, ERR_FEATURE_COUNT,
                     "the rows have %zu features, and the model takes %s%zu", rows->features,
                     model->dense ? "" : "at least ", model->features);
}

static bool check_kernel_rows(const Model *model, const Dataset *rows, json_t *warnings,
                              Fault *fault)
{
    size_t needed = model->base + model->features - 1, given = rows->base + rows->features - 1;
    if (given >= needed)
        return true;
    if (rows->dense)
        return fault_set(fault, ERR_FEATURE_COUNT,
                         "a row for this precomputed kernel holds its value with each of %zu "
                         "training rows, and these hold %zu",
                         needed, given);
    warning_add(warnings, WARN_MISSING_FEATURES,
                "no row has a kernel value for training rows %zu to %zu, so they count as 0",
                given + 1, needed);
    return true;
}

bool model_match_rows(const Model *model, const Dataset **rows, Dataset **matched, Fault *fault)
{
    if (!model->table || !(*rows)->table || (*rows)->table->schema == model->table)
        return true;
    *rows = *matched = dataset_conform(*rows, model->table, fault);
    return *matched;
}

/* Rows without names suit a table's model only if its features are numbers and all are given. */
static bool check_table_rows(const Model *model, const Dataset *rows, json_t *warnings,
                             Fault *fault)
{
    if (!model->table)
        return fault_set(fault, ERR_NOT_A_MATRIX,
                         "the rows are a table, as CSV and JSON records are, and the model was "
                         "trained on a matrix: "
                         "send LIBSVM text, JSON lists or a NumPy array");
    if (rows->table) {
        json_auto_t *of_matching = dataset_warnings(rows);
        json_array_extend(warnings, of_matching);
        return true;
    }
    if (encoder_shape(model->table).numbers < model->features || !rows->positional)
        return fault_set(fault, ERR_NOT_A_TABLE,
                         "the model was trained on a table: send CSV, or JSON records with its "
                         "columns' names");
    return rows->features == model->features || refuse_width(model, rows, fault);
}

/* Rows that are numbered otherwise than in training would put every value in its neighbour's place.
 * Sparse training rows without feature 0 do not show which numbering they had. */
static bool check_numbering(const Model *model, const Dataset *rows, Fault *fault)
{
    if (rows->positional && !model->dense && model->base == 1 && rows->features > model->features) {
        fault_set(fault, ERR_FEATURE_NUMBERING,
                  "the rows have %zu values, and the training rows named features 1 to %zu, so a "
                  "row's first value may be feature 0 or feature 1",
                  rows->features, model->features);
        return fault_advise(fault, "Send index:value pairs, numbered as in training.");
    }
    if (!rows->positional && model->dense && rows->base != model->base &&
        (rows->base == 0 || rows->features == model->features)) {
        fault_set(fault, ERR_FEATURE_NUMBERING,
                  "these rows number their features from %u, and the training rows from %u",
                  rows->base, model->base);
        return fault_advise(fault, "Number them as in training.");
    }
    return true;
}

bool model_check_rows(const Model *model, const Dataset *rows, json_t *warnings, Fault *fault)
{
    if (model->table || rows->table)
        return check_table_rows(model, rows, warnings, fault);
    bool imported = model_is_imported(model); /* its width is only a lower bound */
    if (rows->positional && rows->dense &&
        (rows->features < model->features || (model->dense && rows->features > model->features)))
        return refuse_width(model, rows, fault);
    if (model->functions.kernel.type == ACCEL_PRECOMPUTED)
        return rows->positional || check_kernel_rows(model, rows, warnings, fault);
    if (!imported && !check_numbering(model, rows, fault))
        return false;

    size_t end = (rows->positional ? model->base : rows->base) + rows->features;
    if (!imported && end > model->base + model->features)
        warning_add(warnings, WARN_UNSEEN_FEATURES,
                    "feature %zu was never seen in training, whose last feature was %zu", end - 1,
                    model->base + model->features - 1);
    if (!rows->positional && rows->base < model->base)
        warning_add(warnings, WARN_UNSEEN_FEATURES,
                    "feature 0 was never seen in training: these rows may be numbered from 0, and "
                    "the model's are numbered from 1");
    return true;
}
