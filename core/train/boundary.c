#include "core/train/boundary.h"

#include "core/base/memory.h"
#include "core/evaluate/ranking.h"
#include "core/model/threshold.h"

#define NO_FOLD UINT32_MAX

/* Where the positive class's probability is `threshold`. The sigmoid must slope the right way. */
static double boundary_at_probability(const Labels *labels, Sigmoid sigmoid, double threshold)
{
    double odds_against = log((1 - threshold) / threshold);
    return ((labels_positive(labels) ? -odds_against : odds_against) - sigmoid.b) / sigmoid.a;
}

static bool fit_to_probability(const JobSpec *spec, const Labels *labels, const ScoredRow *rows,
                               size_t count, double *boundary, Fault *fault)
{
    g_autofree double *value = TRY_ARRAY(double, count, fault);
    g_autofree double *weight = TRY_ARRAY(double, count, fault);
    if (!value || !weight)
        return false;
    size_t firsts = 0, seconds = 0;
    for (const ScoredRow *row = rows; row < rows + count; row++) {
        size_t place = row->truth == 0 ? firsts++ : count - ++seconds;
        value[place] = row->decision;
        weight[place] = row->weight;
    }
    Sigmoid sigmoid = sigmoid_fit(&(Scores){firsts, value, weight},
                                  &(Scores){seconds, value + firsts, weight + firsts});
    *boundary = sigmoid.a < 0 ? boundary_at_probability(labels, sigmoid, spec->threshold.value) : 0;
    return true;
}

/* A place for the threshold among the rows' scores, and what the metric gives there. */
typedef struct {
    double at;
    double score;
} Cut;

typedef struct {
    Metric metric;
    size_t positive;
    Scorecard *card;
    Sides all;
    Sides passed;
    Cut best;
} Sweep;

/* The threshold may lie anywhere in a gap between scores. It stays at 0 if it can, and of equally
 * good gaps it takes the nearest to that. */
static void try_gap(Sweep *sweep, double below, double above)
{
    double yes = (double)sweep->positive, no = 1 - yes;
    scorecard_reset(sweep->card);
    scorecard_add(sweep->card, yes, yes, sweep->passed.positive);
    scorecard_add(sweep->card, no, yes, sweep->passed.negative);
    scorecard_add(sweep->card, yes, no, sweep->all.positive - sweep->passed.positive);
    scorecard_add(sweep->card, no, no, sweep->all.negative - sweep->passed.negative);
    Cut cut = {below < 0 && above > 0 ? 0 : (below + above) / 2,
               METRICS[sweep->metric].of(sweep->card)};
    double gain = cut.score - sweep->best.score;
    if (gain > 1e-12 || (gain >= -1e-12 && fabs(cut.at) < fabs(sweep->best.at)))
        sweep->best = cut;
}

/* The gaps beyond the first and the last row count as one margin wide. */
static double best_boundary(Metric metric, const Labels *labels, const Ranking *ranking,
                            uint32_t without)
{
    g_autoptr(Scorecard) card = scorecard_new(labels);
    Sweep sweep = {metric, ranking->class, card, .best = {0, -INFINITY}};
    const RankedRow *end = ranking->rows + ranking->count;
    for (const RankedRow *each = ranking->rows; each < end; each++)
        if (each->row->fold != without)
            sides_add(&sweep.all, each->row, sweep.positive);
    double above = ranking->rows->score + 1;
    for (const RankedRow *each = ranking->rows; each < end; each++) {
        if (each->row->fold == without)
            continue;
        if (each->score < above)
            try_gap(&sweep, each->score, above);
        sides_add(&sweep.passed, each->row, sweep.positive);
        above = each->score;
    }
    try_gap(&sweep, above - 1, above);
    return positive_score(labels, NULL, sweep.best.at); /* which is its own inverse */
}

bool boundary_fit(const JobSpec *spec, const Labels *labels, ScoredRow *rows, size_t count,
                  size_t folds, double *boundary, Fault *fault)
{
    bool automatic = spec->threshold.rule == THRESHOLD_AUTO;
    g_auto(Ranking) ranking = {0};
    if (automatic ? !rank_two_classes(&ranking, labels, rows, count, fault)
                  : !fit_to_probability(spec, labels, rows, count, boundary, fault))
        return false;
    if (automatic)
        *boundary = best_boundary(spec->metric, labels, &ranking, NO_FOLD);

    g_autofree double *by_fold = automatic && folds > 1 ? g_new(double, folds) : NULL;
    for (uint32_t fold = 0; by_fold && fold < folds; fold++)
        by_fold[fold] = best_boundary(spec->metric, labels, &ranking, fold);
    for (ScoredRow *row = rows; row < rows + count; row++)
        row->predicted = row->decision <= (by_fold ? by_fold[row->fold] : *boundary);
    return true;
}

bool boundary_move(const JobRun *run, FittedSvm *svm, Calibration *calibration,
                   Evaluation *validation, Fault *fault)
{
    const Threshold *threshold = &run->spec->threshold;
    Sigmoid sigmoid = {*calibration->a, *calibration->b};
    if (threshold->rule == THRESHOLD_GIVEN && !(sigmoid.a < 0)) {
        fault_set(fault, ERR_NO_PROBABILITIES,
                  "the threshold %g cannot be set, since the model's probabilities tell nothing "
                  "about a row: held-out rows did not score on their own side",
                  threshold->value);
        return fault_advise(
            fault, "Leave out \"threshold\", and look for settings that score better first.");
    }
    double boundary = threshold->rule == THRESHOLD_GIVEN
                          ? boundary_at_probability(&run->classes.labels, sigmoid, threshold->value)
                          : validation->boundary;
    *svm->rho += boundary;
    svm->fits->rho += boundary;
    *calibration->b += sigmoid.a * boundary;
    ScoredRows *scored = &validation->scored;
    for (size_t i = 0; i < scored->count; i++)
        scored->rows[i].decision -= boundary;
    return true;
}
