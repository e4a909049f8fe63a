#include "core/job/folds.h"

#include "core/job/machines.h"
#include "core/model/decision.h"
#include "core/model/memory.h"
#include "core/model/metrics.h"
#include "core/model/probability.h"
#include "core/model/warning.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decider, decider_free)

/* One row of the sample, and the decision values of the model that has not seen it. */
typedef struct {
    size_t position;
    size_t class;
    const DecisionBlock *block;
    size_t in_block;
} HeldRow;

typedef struct {
    Session *session;
    const char *stage;
    size_t count;
    DecisionNeed need;
    void (*judge)(void *context, const HeldRow *row);
    void *context;

    uint32_t *fold; /* by position */
    Matrix vectors;
    Matrix held_rows;
    DecisionBlock block;
    uint32_t *block_rows;
    HeldRow *block_held;
} Folds;

static void folds_clear(Folds *folds)
{
    g_free(folds->fold);
    matrix_clear(&folds->vectors);
    matrix_clear(&folds->held_rows);
    decision_block_clear(&folds->block);
    g_free(folds->block_rows);
    g_free(folds->block_held);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folds, folds_clear)

static bool folds_deal(Folds *folds, Fault *fault)
{
    const Session *session = folds->session;
    const Sample *sample = &session->sample;
    size_t width = matrix_entries(&session->train->x) / session->train->x.rows;
    folds->fold = sample_deal(sample, folds->count, session->spec->seed, fault);
    if (!folds->fold || !decision_block_init(&folds->block, sample->classes,
                                             sample->count / folds->count + 1, width, fault))
        return false;
    folds->block_rows = g_new(uint32_t, folds->block.capacity);
    folds->block_held = g_new(HeldRow, folds->block.capacity);
    return true;
}

static bool judge_block(Folds *folds, const Decider *decider, size_t count, Fault *fault)
{
    const JobRunner *runner = folds->session->runner;
    if (!session_enter(folds->session, folds->stage, fault) ||
        !matrix_gather(&folds->held_rows, &runner->x, folds->block_rows, count, fault))
        return false;
    AccelMatrix rows = matrix_view(&folds->held_rows);
    if (!decision_block_run(&folds->block, decider, runner->accel, &rows, folds->need, fault))
        return false;
    for (size_t i = 0; i < count; i++)
        folds->judge(folds->context, &folds->block_held[i]);
    return true;
}

static bool judge_fold(Folds *folds, size_t held, const Decider *decider, Fault *fault)
{
    const Sample *sample = &folds->session->sample;
    size_t count = 0;
    for (size_t position = 0, c = 0; position < sample->count; position++) {
        while (position == sample->class_start[c + 1])
            c++;
        if (folds->fold[position] != held)
            continue;
        folds->block_rows[count] = sample->rows[position];
        folds->block_held[count] = (HeldRow){position, c, &folds->block, count};
        if (++count == folds->block.capacity) {
            if (!judge_block(folds, decider, count, fault))
                return false;
            count = 0;
        }
    }
    return !count || judge_block(folds, decider, count, fault);
}

static bool run_fold(Folds *folds, size_t held, Fault *fault)
{
    Session *session = folds->session;
    g_auto(Sample) rest = {0};
    g_auto(Machines) machines = {0};
    if (!sample_without(&rest, &session->sample, folds->fold, held, fault) ||
        !machines_train(&machines, session, &rest, folds->stage, fault))
        return fault_prefix(fault, "%s, fold %zu of %zu", folds->stage, held + 1, folds->count);

    DecisionFunctions functions = machines.functions;
    if (!matrix_gather(&folds->vectors, &session->runner->vectors, machines.source_row,
                       functions.vectors.rows, fault))
        return false;
    functions.vectors = matrix_view(&folds->vectors);
    g_autoptr(Decider) decider = decider_new(&functions, fault);
    return decider && judge_fold(folds, held, decider, fault);
}

json_t *score_json(Session *session, json_t *metrics, const char *which)
{
    bool regression = svm_is_regression(session->spec->type);
    double baseline = json_number_value(json_object_get(metrics, "baseline"));
    double reached = json_number_value(json_object_get(metrics, regression ? "mse" : "accuracy"));
    /* Rows that are all alike cannot show a model to be better than a constant. */
    if (regression && baseline > 0 && reached >= baseline)
        warning_add(session->warnings, "no_better_than_baseline",
                    "the mean squared error on %s rows is %.4g, and always predicting their mean "
                    "gives %.4g",
                    which, reached, baseline);
    if (!regression && baseline < 1 && reached <= baseline)
        warning_add(session->warnings, "no_better_than_baseline",
                    "the accuracy on %s rows is %.4g, and always predicting their commonest class "
                    "gives %.4g",
                    which, reached, baseline);

    const char *metric = METRIC_NAMES[session->spec->metric];
    return json_pack("{ss sO sO}", "metric", metric, "score", json_object_get(metrics, metric),
                     "metrics", metrics);
}

typedef struct {
    const Session *session;
    Scorecard *all;
    Scorecard *fold;
} Validation;

static void score_row(void *context, const HeldRow *held)
{
    const Validation *validation = context;
    const Session *session = validation->session;
    size_t row = session->sample.rows[held->position];
    double truth = session->train->y[row], predicted = held->block->values[held->in_block];
    if (!svm_is_regression(session->spec->type)) {
        truth = svm_is_classifier(session->spec->type)
                    ? held->class
                    : labels_find_number(&ONE_CLASS_LABELS, truth);
        predicted = decision_block_winner(held->block, held->in_block);
    }
    scorecard_add(validation->all, truth, predicted, row_weight(session->train, row));
    scorecard_add(validation->fold, truth, predicted, row_weight(session->train, row));
}

json_t *cross_validate(Session *session, Fault *fault)
{
    const Labels *labels = &session->classes.labels;
    g_autoptr(Scorecard) all = scorecard_new(labels);
    Validation validation = {session, all, NULL};
    g_auto(Folds) folds = {.session = session,
                           .stage = "validating",
                           .count = session->spec->folds,
                           .need = labels->count ? DECIDE_SIGNS : DECIDE_VALUES,
                           .judge = score_row,
                           .context = &validation};
    if (!folds_deal(&folds, fault))
        return NULL;

    json_auto_t *scores = json_array();
    for (size_t held = 0; held < folds.count; held++) {
        g_autoptr(Scorecard) card = validation.fold = scorecard_new(labels);
        if (!run_fold(&folds, held, fault))
            return NULL;
        json_auto_t *metrics = scorecard_json(card);
        json_array_append(scores, json_object_get(metrics, METRIC_NAMES[session->spec->metric]));
    }
    json_auto_t *metrics = scorecard_json(all);
    json_t *cv = score_json(session, metrics, "held-out");
    json_object_set_new(cv, "folds", json_integer(folds.count));
    json_object_set(cv, "scores", scores);
    return cv;
}

typedef struct {
    const Session *session;
    double *value;  /* [slot * rows + position]: decision values, or a regression's residuals */
    double *weight; /* by position, or NULL */
} HeldScores;

static void record_scores(void *context, const HeldRow *held)
{
    const HeldScores *scores = context;
    const Sample *sample = &scores->session->sample;
    const Dataset *train = scores->session->train;
    const double *values = held->block->values + held->in_block * held->block->pairs;
    size_t row = sample->rows[held->position];
    if (scores->weight)
        scores->weight[held->position] = train->weight[row];
    if (svm_is_regression(scores->session->spec->type)) {
        scores->value[held->position] = train->y[row] - *values;
        return;
    }
    for (size_t other = 0; other < sample->classes; other++)
        if (other != held->class)
            scores->value[pair_slot(held->class, other) * sample->count + held->position] =
                values[pair_index(held->class, other, sample->classes)];
}

static Scores class_scores(const HeldScores *scores, size_t own, size_t other)
{
    const Sample *sample = &scores->session->sample;
    size_t first = sample->class_start[own];
    return (Scores){sample_class_size(sample, own),
                    scores->value + pair_slot(own, other) * sample->count + first,
                    scores->weight ? scores->weight + first : NULL};
}

static bool fit_sigmoids(Session *session, const HeldScores *scores, Calibration *calibration,
                         Fault *fault)
{
    size_t classes = session->sample.classes, reversed = 0;
    calibration->b = TRY_ARRAY(double, class_pairs(classes), fault);
    if (!calibration->b)
        return false;
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes)) {
        if (pair.second == pair.first + 1 && !session_enter(session, "calibrating", fault))
            return false;
        Scores first = class_scores(scores, pair.first, pair.second);
        Scores second = class_scores(scores, pair.second, pair.first);
        Sigmoid sigmoid = sigmoid_fit(&first, &second);
        calibration->a[pair.index] = sigmoid.a;
        calibration->b[pair.index] = sigmoid.b;
        reversed += sigmoid.a >= 0;
    }
    if (reversed)
        warning_add(session->warnings, "poor_calibration",
                    "for %zu of %zu class pairs, held-out rows did not score on their own side, so "
                    "the probabilities may contradict the labels",
                    reversed, class_pairs(classes));
    return true;
}

bool calibrate(Session *session, Calibration *calibration, Fault *fault)
{
    const Sample *sample = &session->sample;
    g_autofree double *value = TRY_ARRAY(double, (sample->classes - 1) * sample->count, fault);
    g_autofree double *weight = TRY_ARRAY(double, sample->count, fault);
    HeldScores scores = {session, value, session->train->weight ? weight : NULL};
    g_auto(Folds) folds = {.session = session,
                           .stage = "calibrating",
                           .count = MIN(sample->count, JOB_CALIBRATION_FOLDS),
                           .need = DECIDE_VALUES,
                           .judge = record_scores,
                           .context = &scores};
    calibration->a = TRY_ARRAY(double, class_pairs(sample->classes), fault);
    if (!value || !weight || !calibration->a || !folds_deal(&folds, fault))
        return false;
    for (size_t held = 0; held < folds.count; held++)
        if (!run_fold(&folds, held, fault))
            return false;

    if (svm_is_classifier(session->spec->type))
        return fit_sigmoids(session, &scores, calibration, fault);
    Scores residuals = class_scores(&scores, 0, 1);
    *calibration->a = laplace_fit(&residuals);
    return true;
}

void calibration_clear(Calibration *calibration)
{
    g_free(calibration->a);
    g_free(calibration->b);
    *calibration = (Calibration){0};
}
