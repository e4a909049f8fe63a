#include "core/train/calibrate.h"

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/model/probability.h"

static bool against_rest(const JobRun *run)
{
    return job_fits_weights(run->spec) && run->rows.classes > 2;
}

bool held_scores_init(HeldScores *scores, const JobRun *run, Fault *fault)
{
    const RowSet *set = &run->rows;
    size_t slots = set->classes - !against_rest(run);
    *scores = (HeldScores){run, 0, g_new0(size_t, set->classes),
                           TRY_ARRAY(double, slots * set->count, fault),
                           TRY_ARRAY(double, set->count, fault)};
    return scores->value && scores->weight;
}

void held_scores_clear(HeldScores *scores)
{
    g_free(scores->filled);
    g_free(scores->value);
    g_free(scores->weight);
}

static void record_scores(void *context, const HeldRow *held)
{
    HeldScores *scores = context;
    const RowSet *set = &scores->run->rows;
    const Dataset *train = scores->run->train;
    size_t position = set->class_start[held->class] + scores->filled[held->class]++;
    scores->count++;
    scores->weight[position] = row_weight(train, held->row);
    if (svm_is_regression(scores->run->spec->type)) {
        scores->value[position] = run_target(scores->run, held->row) - held->values[0];
        return;
    }
    for (size_t other = 0; other < set->classes; other++)
        if (held->block->against_rest)
            scores->value[other * set->count + position] = held->values[other];
        else if (other != held->class)
            scores->value[pair_slot(held->class, other) * set->count + position] =
                held->values[pair_index(held->class, other, set->classes)];
}

RowVisitor held_scores_recorder(HeldScores *scores)
{
    return (RowVisitor){DECIDE_VALUES, record_scores, .context = scores};
}

static Scores class_scores(const HeldScores *scores, size_t own, size_t other)
{
    const RowSet *set = &scores->run->rows;
    size_t first = set->class_start[own];
    return (Scores){scores->filled[own], scores->value + pair_slot(own, other) * set->count + first,
                    scores->weight + first};
}

/* Fills in the scores of a function's two sides. The rest lie on both sides of a class, so `room`
 * takes a copy of all values and weights, turned until the class comes first. */
static void split_scores(const HeldScores *scores, Pair pair, double *room, Scores sides[2])
{
    if (pair.second != PAIR_REST) {
        sides[0] = class_scores(scores, pair.first, pair.second);
        sides[1] = class_scores(scores, pair.second, pair.first);
        return;
    }
    const RowSet *set = &scores->run->rows;
    size_t count = scores->count, own = scores->filled[pair.first];
    for (size_t turn = 0, copied = 0; turn < set->classes; turn++) {
        size_t c = (pair.first + turn) % set->classes, first = set->class_start[c];
        for (size_t i = first; i < first + scores->filled[c]; i++, copied++) {
            room[copied] = scores->value[pair.first * set->count + i];
            room[count + copied] = scores->weight[i];
        }
    }
    sides[0] = (Scores){own, room, room + count};
    sides[1] = (Scores){count - own, room + own, room + count + own};
}

static bool fit_sigmoids(JobRun *run, const DecisionFunctions *functions, const HeldScores *scores,
                         Calibration *calibration, Fault *fault)
{
    size_t reversed = 0;
    calibration->b = TRY_ARRAY(double, function_count(functions), fault);
    g_autofree double *room = TRY_ARRAY(double, against_rest(run) ? 2 * scores->count : 0, fault);
    if (!calibration->b || !room)
        return false;
    FOR_EACH_FUNCTION (pair, functions) {
        bool next_class = pair.second == pair.first + 1 || pair.second == PAIR_REST;
        if (next_class && !run_enter(run, "calibrating", fault))
            return false;
        Scores sides[2];
        split_scores(scores, pair, room, sides);
        Sigmoid sigmoid = sigmoid_fit(&sides[0], &sides[1]);
        reversed += sigmoid.a >= 0;
        if (sigmoid.a > 0 && run->spec->conventions != CONVENTIONS_LIBSVM)
            sigmoid = sigmoid_flat(&sides[0], &sides[1]);
        calibration->a[pair.index] = sigmoid.a;
        calibration->b[pair.index] = sigmoid.b;
    }
    if (reversed)
        warning_add(run->warnings, WARN_POOR_CALIBRATION,
                    "for %zu of %zu class pairs, held-out rows did not score on their own side, so "
                    "their probabilities tell nothing about a row",
                    reversed, function_count(functions));
    return true;
}

static bool score_folds(JobRun *run, const FittedSvm *svm, HeldScores *scores, Fault *fault)
{
    RowVisitor recorder = held_scores_recorder(scores);
    size_t folds = job_calibration_folds(run->spec, split_most_folds(&run->split));
    g_auto(SvmBatch) batch = {0};
    for (size_t index = 0; index < folds; index++)
        if (!fold_run(run, svm, index, folds, &batch, &recorder, fault))
            return false;
    return true;
}

bool calibrate(JobRun *run, const FittedSvm *svm, HeldScores *scores, Calibration *calibration,
               Fault *fault)
{
    calibration->a = TRY_ARRAY(double, function_count(&svm->functions), fault);
    if (!calibration->a || !run_enter(run, "calibrating", fault) ||
        (!scores->count && !score_folds(run, svm, scores, fault)))
        return false;

    if (svm_is_classifier(run->spec->type))
        return fit_sigmoids(run, &svm->functions, scores, calibration, fault);
    Scores residuals = class_scores(scores, 0, 1);
    *calibration->a = laplace_fit(&residuals);
    return true;
}

typedef struct {
    double value; /* first, to be sorted by */
    double weight;
} WeightedValue;

static void record_training_score(void *context, const HeldRow *held)
{
    WeightedValue **next = context;
    *(*next)++ = (WeightedValue){held->values[0], row_weight(held->run->train, held->row)};
}

bool calibrate_one_class(JobRun *run, const FittedSvm *svm, Calibration *calibration, Fault *fault)
{
    const size_t count = run->rows.count, least = MODEL_DENSITY_MARKS / 2;
    g_autofree WeightedValue *rows = TRY_ARRAY(WeightedValue, count, fault);
    g_autofree double *value = TRY_ARRAY(double, count, fault);
    g_autofree double *weight = TRY_ARRAY(double, count, fault);
    RowVisitor visitor = {DECIDE_VALUES, record_training_score,
                          .context = &(WeightedValue *){rows}};
    if (!rows || !value || !weight || !decide_rows(run, svm, &run->rows, &visitor, fault))
        return false;
    qsort(rows, count, sizeof *rows, compare_doubles);
    size_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        value[i] = rows[i].value;
        weight[i] = rows[i].weight;
        outside += value[i] < 0;
    }
    if (run->spec->conventions == CONVENTIONS_LIBSVM && MIN(outside, count - outside) < least) {
        warning_add(run->warnings, WARN_NO_PROBABILITIES,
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
}
