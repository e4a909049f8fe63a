#include "core/predict/predictor.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/model/threshold.h"
#include "core/predict/match.h"
#include "core/prepare/preprocess.h"

void batch_clear(Batch *batch)
{
    g_free(batch->y);
    decision_block_clear(&batch->block);
    g_free(batch->probability);
    range_check_clear(&batch->ranges);
    matrix_clear(&batch->renumbered);
    matrix_clear(&batch->encoded);
    matrix_clear(&batch->scaled);
    g_free(batch->coupling);
    centres_clear(&batch->centres);
}

static bool check_options(const Model *model, const PredictOptions *options, Fault *fault)
{
    if ((options->decision_values || options->probabilities) &&
        !model_is_svm(model, "decision values or probabilities", fault))
        return false;
    if (options->threshold && !model_check_threshold(model, *options->threshold, fault))
        return false;
    if (!options->probabilities || model_has_probabilities(model))
        return true;
    fault_set(fault, ERR_NO_PROBABILITIES, "the model has no probabilities");
    return fault_advise(fault, "Train it with \"probability\": true.");
}

bool predictor_init(Predictor *predictor, const Model *model, const Dataset *rows,
                    const PredictOptions *options, size_t row_text, unsigned threads, Fault *fault)
{
    *predictor = (Predictor){
        .model = model, .options = *options, .ranges.model = model, .warnings = json_array()};
    if (!check_options(model, options, fault) ||
        !model_match_rows(model, &rows, &predictor->matched, fault) ||
        !model_check_rows(model, rows, predictor->warnings, fault))
        return false;
    predictor->rows = rows;
    predictor->plan = batch_plan(model, rows, options, row_text, threads);
    predictor->next_id = rows->ids;
    if (can_score(model, rows)) {
        predictor->scorer = scorer_new(model, rows, options->scored, fault);
        return predictor->scorer;
    }
    if (rows->labels == LABELS_TEXT && svm_is_regression(model->type))
        warning_add(predictor->warnings, WARN_UNKNOWN_LABELS,
                    "the rows' labels are text, so a regression has no metrics for them");
    return true;
}

size_t predictor_match_memory(const Model *model, const Dataset *rows)
{
    if (!model->table || !rows->table || rows->table->schema == model->table)
        return 0;
    const size_t start_label_weight_id = 4 * sizeof(double);
    return rows->x.rows * (start_label_weight_id + model->table->count * MATRIX_ENTRY_BYTES);
}

void predictor_clear(Predictor *predictor)
{
    json_decref(predictor->warnings);
    json_decref(predictor->report);
    g_clear_pointer(&predictor->scorer, scorer_free);
    range_check_clear(&predictor->ranges);
    dataset_free(predictor->matched);
}

/* The plan goes by the average row, so a run of long ones makes a batch with fewer. */
bool predictor_next(Predictor *predictor, Batch *batch)
{
    const AccelMatrix *x = &predictor->rows->x;
    size_t first = predictor->next_row, end = MIN(first + predictor->plan.rows, x->rows);
    while (end > first + 1 && row_start(x, end) - row_start(x, first) > 2 * DECISION_BLOCK_ENTRIES)
        end = first + (end - first) / 2;

    const Table *table = predictor->model->table;
    for (size_t row = first, bytes = 0; table_texts(table) && row < end; row++) {
        for (size_t f = 0; f < table->count; f++)
            if (table->features[f].kind == FEATURE_TEXT)
                bytes += strlen(dataset_text(predictor->rows, row, f));
        if (bytes > predictor->plan.input_text)
            end = row + 1;
    }

    const char *ids = predictor->next_id;
    for (size_t row = first; ids && row < end; row++) {
        predictor->next_id += strlen(predictor->next_id) + 1;
        if (predictor->next_id - ids > BATCH_TEXT_BYTES)
            end = row + 1;
    }
    batch->first = first;
    batch->rows = end - first;
    batch->ids = ids;
    predictor->next_row = end;
    return end > first;
}

static bool allocate(const Predictor *predictor, Batch *batch, Fault *fault)
{
    const DecisionFunctions *functions = &predictor->model->functions;
    size_t classes = functions->classes, rows = predictor->plan.rows;
    if (!decision_block_init(&batch->block, functions, rows, 0, fault))
        return false;
    if (predictor_gives_probabilities(predictor)) {
        size_t count = rows * classes;
        batch->probability = TRY_ARRAY(double, count, fault);
        batch->coupling = TRY_ARRAY(double, coupling_size(functions), fault);
        if (!batch->probability || !batch->coupling)
            return false;
    }
    batch->y = TRY_ARRAY(double, rows, fault);
    return batch->y;
}

/* Sparse rows are copied into `matrix`. */
static bool renumber(Matrix *matrix, AccelMatrix *x, unsigned from, unsigned to, Fault *fault)
{
    if (matrix_is_dense(x)) {
        x->first_column = x->first_column - from + to;
        x->columns = x->columns - from + to;
        return true;
    }
    if (!matrix_restart(matrix, x->columns - from + to, x->rows, matrix_length(x), fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            matrix_append(matrix, entry.column - from + to, entry.value);
        matrix_end_row(matrix);
    }
    *x = matrix_view(matrix);
    return true;
}

bool predictor_vectors(const Predictor *predictor, Batch *batch, AccelMatrix *x, Fault *fault)
{
    const Model *model = predictor->model;
    const Dataset *rows = predictor->rows;
    *x = matrix_slice(&rows->x, batch->first, batch->rows);
    if (rows->positional && rows->base != model->base &&
        !renumber(&batch->renumbered, x, rows->base, model->base, fault))
        return false;
    range_check_rows(&batch->ranges, model, x);
    return preprocess_rows(&model->encoder, &model->scaler, x, rows->cells, &batch->encoded,
                           &batch->scaled, fault);
}

static double predict_row(const Predictor *predictor, const DecisionBlock *block, size_t row)
{
    const Model *model = predictor->model;
    const double *threshold = predictor->options.threshold,
                 first = block->values[row * block->pairs];
    if (!model->labels.count)
        return target_decode(model->target, first);
    return (double)(threshold ? model_class_at(model, *threshold, first)
                              : decision_block_winner(block, row));
}

static void conclude_row(const Predictor *predictor, const Batch *batch, size_t row)
{
    const Model *model = predictor->model;
    const DecisionBlock *block = &batch->block;
    const double *values = block->values + row * block->pairs;
    batch->y[row] = predict_row(predictor, block, row);
    if (!batch->probability)
        return;
    double *probability = batch->probability + row * block->classes;
    class_probabilities(model, values, batch->coupling, probability);
    if (predictor->options.label_by_probability)
        batch->y[row] = likeliest_class(probability, block->classes);
}

bool predictor_compute(const Predictor *predictor, Batch *batch, Fault *fault)
{
    const Model *model = predictor->model;
    const PredictOptions *options = &predictor->options;
    const FitMonitor *monitor = &options->monitor;
    if (monitor->proceed && !monitor->proceed(monitor->context, &(FitProgress){0}))
        return fault_set(fault, ERR_CANCELLED, "the prediction was cancelled");

    AccelMatrix x;
    if ((!batch->y && !allocate(predictor, batch, fault)) ||
        !predictor_vectors(predictor, batch, &x, fault))
        return false;
    if (model->type == SVM_KMEANS)
        return centres_assign(&batch->centres, model, &x, batch->y, fault);

    const Decider *decider = model_decider(model, fault);
    if (!decider || !decision_block_run(&batch->block, decider, options->accel, &x,
                                        predictor->plan.need, fault))
        return false;
    for (size_t row = 0; row < batch->rows; row++) {
        conclude_row(predictor, batch, row);
        if (!isfinite(batch->y[row]))
            return fault_set(fault, ERR_OVERFLOW,
                             "the prediction for row %zu is too large for a number",
                             batch->first + row + 1);
    }
    return true;
}

void predictor_tally(Predictor *predictor, const Batch *batch)
{
    range_check_merge(&predictor->ranges, &batch->ranges);
    for (size_t row = 0; predictor->scorer && row < batch->rows; row++)
        scorer_add(predictor->scorer, batch->first + row, batch->y[row], &batch->block, row);
}

bool predictor_finish(Predictor *predictor, Fault *fault)
{
    range_check_warn(&predictor->ranges, predictor->warnings);
    if (!predictor->scorer)
        return true;
    predictor->report = scorer_report(predictor->scorer, predictor->warnings, fault);
    predictor->metrics = json_object_get(predictor->report, "metrics");
    return predictor->report;
}

json_t *predictor_threshold_json(const Predictor *predictor)
{
    const double *own = predictor->options.threshold;
    return model_has_threshold(predictor->model)
               ? number_json(own ? *own : model_threshold(predictor->model))
               : NULL;
}

bool predictor_run(Predictor *predictor, BatchVisitor *visit, void *context, Fault *fault)
{
    g_auto(Batch) batch = {0};
    while (predictor_next(predictor, &batch)) {
        if (!predictor_compute(predictor, &batch, fault))
            return false;
        predictor_tally(predictor, &batch);
        if (visit && !visit(context, predictor, &batch, fault))
            return false;
    }
    return predictor_finish(predictor, fault);
}
