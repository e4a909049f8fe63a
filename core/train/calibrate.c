#include "core/train/calibrate.h"

#include "core/data/warning.h"
#include "core/train/folds.h"
#include "core/model/memory.h"
#include "core/model/probability.h"

/* Each class has the same range of positions as in the sample, filled in the order of judging. */
typedef struct {
    const Session *session;
    size_t *filled; /* by class */
    double *value;  /* [slot * rows + position]: decision values, or a regression's residuals */
    double *weight;
} HeldScores;

static void record_scores(void *context, const HeldRow *held)
{
    const HeldScores *scores = context;
    const Sample *sample = &scores->session->sample;
    const Dataset *train = scores->session->train;
    const double *values = held->block->values + held->in_block * held->block->pairs;
    size_t position = sample->class_start[held->class] + scores->filled[held->class]++;
    scores->weight[position] = row_weight(train, held->row);
    if (svm_is_regression(scores->session->spec->type)) {
        scores->value[position] = train->y[held->row] - *values;
        return;
    }
    for (size_t other = 0; other < sample->classes; other++)
        if (other != held->class)
            scores->value[pair_slot(held->class, other) * sample->count + position] =
                values[pair_index(held->class, other, sample->classes)];
}

static Scores class_scores(const HeldScores *scores, size_t own, size_t other)
{
    const Sample *sample = &scores->session->sample;
    size_t first = sample->class_start[own];
    return (Scores){sample_class_size(sample, own),
                    scores->value + pair_slot(own, other) * sample->count + first,
                    scores->weight + first};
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
        reversed += sigmoid.a >= 0;
        if (sigmoid.a > 0 && session->spec->conventions != CONVENTIONS_LIBSVM)
            sigmoid = sigmoid_flat(&first, &second);
        calibration->a[pair.index] = sigmoid.a;
        calibration->b[pair.index] = sigmoid.b;
    }
    if (reversed)
        warning_add(session->warnings, "poor_calibration",
                    "for %zu of %zu class pairs, held-out rows did not score on their own side, so "
                    "their probabilities tell nothing about a row",
                    reversed, class_pairs(classes));
    return true;
}

bool calibrate(Session *session, Calibration *calibration, Fault *fault)
{
    const Sample *sample = &session->sample;
    g_autofree double *value = TRY_ARRAY(double, (sample->classes - 1) * sample->count, fault);
    g_autofree double *weight = TRY_ARRAY(double, sample->count, fault);
    g_autofree size_t *filled = g_new0(size_t, sample->classes);
    calibration->a = TRY_ARRAY(double, class_pairs(sample->classes), fault);
    if (!value || !weight || !calibration->a || !session_enter(session, "calibrating", fault))
        return false;

    HeldScores scores = {session, filled, value, weight};
    size_t folds = MIN(sample->count, JOB_CALIBRATION_FOLDS);
    for (size_t index = 0; index < folds; index++)
        if (!fold_run(session, index, folds, &(Judge){DECIDE_VALUES, record_scores, &scores},
                      fault))
            return false;

    if (svm_is_classifier(session->spec->type))
        return fit_sigmoids(session, &scores, calibration, fault);
    Scores residuals = class_scores(&scores, 0, 1);
    *calibration->a = laplace_fit(&residuals);
    return true;
}

typedef struct {
    const Dataset *train;
    size_t count;
    struct WeightedValue {
        double value;
        double weight;
    } * rows;
} TrainingScores;

static void record_training_score(void *context, const HeldRow *held)
{
    TrainingScores *scores = context;
    scores->rows[scores->count++] = (struct WeightedValue){held->block->values[held->in_block],
                                                           row_weight(scores->train, held->row)};
}

static int by_value(const void *a, const void *b)
{
    double left = ((const struct WeightedValue *)a)->value;
    double right = ((const struct WeightedValue *)b)->value;
    return (left > right) - (left < right);
}

bool calibrate_one_class(Session *session, const Machines *machines, Calibration *calibration,
                         Fault *fault)
{
    const size_t count = session->sample.count, least = MODEL_DENSITY_MARKS / 2;
    g_autofree struct WeightedValue *rows = TRY_ARRAY(struct WeightedValue, count, fault);
    g_autofree double *value = TRY_ARRAY(double, count, fault);
    g_autofree double *weight = TRY_ARRAY(double, count, fault);
    Judge judge = {DECIDE_VALUES, record_training_score,
                   &(TrainingScores){session->train, 0, rows}};
    if (!rows || !value || !weight ||
        !judge_rows(session, machines, &session->sample, &judge, fault))
        return false;
    qsort(rows, count, sizeof *rows, by_value);
    size_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        value[i] = rows[i].value;
        weight[i] = rows[i].weight;
        outside += value[i] < 0;
    }
    if (session->spec->conventions == CONVENTIONS_LIBSVM && MIN(outside, count - outside) < least) {
        warning_add(session->warnings, "no_probabilities",
                    "the model has no probabilities: they need %zu training rows inside and as "
                    "many outside, and %zu of %zu are outside",
                    least, outside, count);
        return true;
    }
    calibration->density_marks = g_new(double, MODEL_DENSITY_MARKS);
    density_marks_fit(&(Scores){count, value, weight}, calibration->density_marks);
    return true;
}

void calibration_clear(Calibration *calibration)
{
    g_free(calibration->a);
    g_free(calibration->b);
    g_free(calibration->density_marks);
    *calibration = (Calibration){0};
}
