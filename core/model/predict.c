#include "core/model/predict.h"

#include <string.h>

#include "core/data/warning.h"
#include "core/model/centres.h"
#include "core/model/decision.h"
#include "core/model/memory.h"
#include "core/model/probability.h"

void prediction_clear(Prediction *prediction)
{
    g_free(prediction->y);
    g_free(prediction->decision);
    g_free(prediction->probability);
    g_free(prediction->verdicts);
    json_decref(prediction->metrics);
    json_decref(prediction->warnings);
    *prediction = (Prediction){0};
}

static bool refuse_width(const Model *model, const Dataset *rows, Fault *fault)
{
    return fault_set(fault, FAULT_INVALID, "feature_count",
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
        return fault_set(fault, FAULT_INVALID, "feature_count",
                         "a row for this precomputed kernel holds its value with each of %zu "
                         "training rows, and these hold %zu",
                         needed, given);
    warning_add(warnings, "missing_features",
                "no row has a kernel value for training rows %zu to %zu, so they count as 0",
                given + 1, needed);
    return true;
}

bool model_match_rows(const Model *model, const Dataset **rows, Dataset **matched, Fault *fault)
{
    if (!model->table || !(*rows)->table)
        return true;
    *rows = *matched = dataset_conform(*rows, model->table, fault);
    return *matched;
}

/* Without names, rows suit a table's model only if it has nothing but numbers, and they all. */
static bool check_table_rows(const Model *model, const Dataset *rows, json_t *warnings,
                             Fault *fault)
{
    if (!model->table)
        return fault_set(fault, FAULT_INVALID, "not_a_matrix",
                         "the rows have named columns, and the model's features have only numbers: "
                         "send LIBSVM text, or JSON lists");
    if (rows->table) {
        json_auto_t *of_matching = dataset_warnings(rows);
        json_array_extend(warnings, of_matching);
        return true;
    }
    if (encoder_shape(model->table).numbers < model->features || !rows->positional)
        return fault_set(fault, FAULT_INVALID, "not_a_table",
                         "the model was trained on a table: send CSV, or JSON records with its "
                         "columns' names");
    return rows->features == model->features || refuse_width(model, rows, fault);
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

    size_t end = (rows->positional ? model->base : rows->base) + rows->features;
    if (!imported && end > model->base + model->features)
        warning_add(warnings, "unseen_features",
                    "feature %zu was never seen in training, whose last feature was %zu", end - 1,
                    model->base + model->features - 1);
    if (!rows->positional && rows->base < model->base)
        warning_add(warnings, "unseen_features",
                    "feature 0 was never seen in training: these rows may be numbered from 0, and "
                    "the model's are numbered from 1");
    return true;
}

typedef struct {
    const Model *model;
    const Dataset *rows;
    const PredictOptions *options;
    Prediction *prediction; /* its y holds classes by index until the end */
    DecisionBlock block;
    Matrix renumbered;
    Matrix encoded;
    Matrix scaled;
    double *coupling;
    Centres centres;
} Predictor;

static void predictor_clear(Predictor *predictor)
{
    decision_block_clear(&predictor->block);
    matrix_clear(&predictor->renumbered);
    matrix_clear(&predictor->encoded);
    matrix_clear(&predictor->scaled);
    g_free(predictor->coupling);
    centres_clear(&predictor->centres);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Predictor, predictor_clear)

static bool allocate(Predictor *predictor, Fault *fault)
{
    const Model *model = predictor->model;
    const AccelMatrix *x = &predictor->rows->x;
    Prediction *prediction = predictor->prediction;
    size_t classes = model->functions.classes;
    size_t width = matrix_entries(x) / x->rows + scaler_shifted(&model->scaler);
    if (!decision_block_init(&predictor->block, classes, x->rows, width, fault))
        return false;
    if (predictor->options->decision_values) {
        prediction->decision = TRY_ARRAY(double, class_pairs(classes) * x->rows, fault);
        if (!prediction->decision)
            return false;
    }
    if (predictor->options->probabilities && svm_is_classifier(model->type)) {
        size_t chances = x->rows * classes;
        prediction->probability = TRY_ARRAY(double, chances, fault);
        predictor->coupling = TRY_ARRAY(double, (classes + 1) * classes, fault);
        if (!prediction->probability || !predictor->coupling)
            return false;
    }
    if (predictor->options->verdicts) {
        prediction->verdicts = TRY_ZEROS(Verdict, x->rows, fault);
        if (!prediction->verdicts)
            return false;
    }
    prediction->y = TRY_ZEROS(double, x->rows, fault);
    return prediction->y;
}

static bool renumber(Matrix *matrix, const AccelMatrix *x, unsigned from, unsigned to, Fault *fault)
{
    if (!matrix_restart(matrix, x->columns - from + to, x->rows, matrix_entries(x), fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        for (size_t e = x->start[row]; e < x->start[row + 1]; e++)
            matrix_append(matrix, x->column[e] - from + to, x->value[e]);
        matrix_end_row(matrix);
    }
    return true;
}

/* Gives the rows the numbering and the scale of the model's vectors. */
static bool conform(Predictor *predictor, AccelMatrix *x, Fault *fault)
{
    const Model *model = predictor->model;
    const Dataset *rows = predictor->rows;
    if (rows->positional && rows->base != model->base) {
        if (!renumber(&predictor->renumbered, x, rows->base, model->base, fault))
            return false;
        *x = matrix_view(&predictor->renumbered);
    }
    if (model->table) {
        if (!encoder_apply(&model->encoder, x, &predictor->encoded, fault))
            return false;
        *x = matrix_view(&predictor->encoded);
    }
    if (model->scaler.count) {
        if (!scaler_apply(&model->scaler, x, &predictor->scaled, fault))
            return false;
        *x = matrix_view(&predictor->scaled);
    }
    return true;
}

static size_t likeliest(const double *probability, size_t classes)
{
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        if (probability[c] > probability[best])
            best = c;
    return best;
}

static void record_row(const Predictor *predictor, size_t in_block, size_t row)
{
    const Model *model = predictor->model;
    const DecisionBlock *block = &predictor->block;
    const double *values = block->values + in_block * block->pairs;
    Prediction *prediction = predictor->prediction;

    prediction->y[row] =
        model->labels.count ? (double)decision_block_winner(block, in_block) : *values;
    if (prediction->verdicts)
        prediction->verdicts[row].decision = *values;
    if (prediction->decision)
        memcpy(prediction->decision + row * block->pairs, values, block->pairs * sizeof *values);
    if (prediction->probability) {
        double *probability = prediction->probability + row * block->classes;
        couple_pairs(block->classes, values, model->prob_a, model->prob_b, predictor->coupling,
                     probability);
        if (predictor->options->label_by_probability)
            prediction->y[row] = likeliest(probability, block->classes);
    }
}

static bool decide_all(Predictor *predictor, Fault *fault)
{
    const PredictOptions *options = predictor->options;
    const AccelMatrix *all = &predictor->rows->x;
    bool kmeans = predictor->model->type == SVM_KMEANS;
    const Decider *decider = kmeans ? NULL : model_decider(predictor->model, fault);
    if (!kmeans && !decider)
        return false;
    bool signs =
        predictor->model->labels.count && !options->decision_values && !options->probabilities;

    for (size_t first = 0; first < all->rows; first += predictor->block.capacity) {
        const FitMonitor *monitor = &options->monitor;
        if (monitor->proceed && !monitor->proceed(monitor->context, &(FitProgress){0}))
            return fault_set(fault, FAULT_CANCELLED, "cancelled", "the prediction was cancelled");
        AccelMatrix x = matrix_slice(all, first, MIN(predictor->block.capacity, all->rows - first));
        if (!conform(predictor, &x, fault))
            return false;
        if (kmeans) {
            if (!centres_assign(&predictor->centres, predictor->model, &x,
                                predictor->prediction->y + first, fault))
                return false;
            continue;
        }
        if (!decision_block_run(&predictor->block, decider, options->accel, &x,
                                signs ? DECIDE_SIGNS : DECIDE_VALUES, fault))
            return false;
        for (size_t i = 0; i < x.rows; i++)
            record_row(predictor, i, first + i);
    }
    return true;
}

/* Finds the model's class for a label of the rows, though one may be text and the other a number:
 * a model of the labels "1", "2" and "other" may be given a file that has only 1 and 2. */
typedef struct {
    LabelIndex *index;
    size_t *class; /* by place in the index; NULL if that is the class */
} Translation;

static void translation_clear(Translation *translation)
{
    g_free(translation->index);
    g_free(translation->class);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Translation, translation_clear)

static Translation translation_of(const Labels *labels, const Dataset *rows)
{
    if (!labels->name && rows->labels == LABELS_NUMBER)
        return (Translation){label_index_new(labels->value, labels->count), NULL};

    g_autofree double *value = g_new(double, rows->class_count);
    size_t *class = g_new(size_t, rows->class_count + 1);
    for (size_t c = 0; c < rows->class_count; c++) {
        value[c] = rows->classes[c].label;
        class[c] = rows->labels == LABELS_TEXT
                       ? labels_find_text(labels, rows->label_names[(size_t)value[c]])
                       : labels_find_number(labels, value[c]);
    }
    class[rows->class_count] = labels->count;
    return (Translation){label_index_new(value, rows->class_count), class};
}

static void score_row(Scorecard *card, const Dataset *rows, const Prediction *prediction,
                      size_t row, double truth)
{
    double weight = rows->weight ? rows->weight[row] : 1;
    scorecard_add(card, truth, prediction->y[row], weight);
    if (prediction->verdicts)
        prediction->verdicts[row] =
            (Verdict){truth, prediction->y[row], prediction->verdicts[row].decision, weight};
}

static void score_classes(Scorecard *card, const Labels *labels, const Dataset *rows,
                          const Prediction *prediction)
{
    g_auto(Translation) translation = translation_of(labels, rows);
    size_t unknown = 0;
    for (size_t row = 0; row < prediction->rows; row++) {
        size_t place = label_index_find(translation.index, rows->y[row]);
        size_t truth = translation.class ? translation.class[place] : place;
        unknown += truth == labels->count && (!rows->weight || rows->weight[row] > 0);
        score_row(card, rows, prediction, row, truth);
    }
    if (unknown)
        warning_add(prediction->warnings, "unknown_labels",
                    "%zu of %zu rows have a label that the model never predicts, and count as "
                    "wrong in the metrics",
                    unknown, prediction->rows);
}

static json_t *measure(const Model *model, const Dataset *rows, const Prediction *prediction)
{
    if (rows->labels == LABELS_NONE || model->type == SVM_KMEANS)
        return NULL;
    if (!model->labels.count && rows->labels == LABELS_TEXT) {
        warning_add(prediction->warnings, "unknown_labels",
                    "the rows' labels are text, so a regression has no metrics for them");
        return NULL;
    }
    g_autoptr(Scorecard) card = scorecard_new(&model->labels);
    if (model->labels.count)
        score_classes(card, &model->labels, rows, prediction);
    else
        for (size_t row = 0; row < prediction->rows; row++)
            score_row(card, rows, prediction, row, rows->y[row]);
    return scorecard_json(card);
}

bool model_predict(const Model *model, const Dataset *rows, const PredictOptions *options,
                   Prediction *prediction, Fault *fault)
{
    *prediction = (Prediction){0};
    if ((options->decision_values || options->probabilities) &&
        !model_is_svm(model, "decision values or probabilities", fault))
        return false;
    if (options->probabilities && !model->prob_a) {
        fault_set(fault, FAULT_INVALID, "no_probabilities", "the model has no probabilities");
        return fault_advise(fault, "Train it with \"probability\": true.");
    }
    g_autoptr(Dataset) matched = NULL;
    if (!model_match_rows(model, &rows, &matched, fault))
        return false;
    *prediction = (Prediction){.rows = rows->x.rows, .warnings = json_array()};
    g_auto(Predictor) predictor = {
        .model = model, .rows = rows, .options = options, .prediction = prediction};
    if (!model_check_rows(model, rows, prediction->warnings, fault) ||
        !allocate(&predictor, fault) || !decide_all(&predictor, fault)) {
        prediction_clear(prediction);
        return false;
    }
    prediction->metrics = measure(model, rows, prediction);
    for (size_t row = 0; model->labels.count && row < prediction->rows; row++)
        prediction->y[row] = model->labels.value[(size_t)prediction->y[row]];
    return true;
}
