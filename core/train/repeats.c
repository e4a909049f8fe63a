#include "core/train/repeats.h"

#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/model/fingerprints.h"
#include "core/run/copies.h"

/* For g_free(). */
static ScoredRow *find_unseen(const Model *model, const HeldOut *tested, size_t *count,
                              Fault *fault)
{
    g_auto(FingerprintSet) trained = {0};
    if (!fingerprint_set_init(&trained, model->fingerprints, model->fingerprint_count, fault))
        return NULL;
    ScoredRow *rows = TRY_ARRAY(ScoredRow, tested->count, fault);
    for (const ScoredRow *row = tested->rows; rows && row < tested->rows + tested->count; row++)
        if (!fingerprint_set_has(&trained, row_fingerprint(model, tested->dataset, row->row)))
            rows[(*count)++] = *row;
    return rows;
}

bool warn_of_repeats(const Training *training, JobRun *run, const HeldOut *tested, Fault *fault)
{
    if (!training->fingerprints)
        return true;
    size_t unseen = 0;
    g_autofree ScoredRow *rows = find_unseen(&training->draft, tested, &unseen, fault);
    if (!rows || unseen == tested->count)
        return rows;

    const MetricInfo *metric = &METRICS[run->spec->metric];
    const Estimate *overall = &training->test.estimate;
    double score = NAN;
    if (unseen && !metric_score(run->spec->metric, tested->labels, rows, unseen, &score, fault))
        return false;
    double excess = metric->is_error ? score - overall->score : overall->score - score;
    bool suspect = excess > overall->standard_error || unseen < tested->count / 2, natural = false;
    if (suspect && !rows_must_repeat(run->train, &run->rows, &natural, fault))
        return false;
    if (!suspect || natural)
        return true;

    size_t repeats = tested->count - unseen;
    g_autofree char *others =
        isfinite(score) ? g_strdup_printf(": on the other %zu it is %.4g", unseen, score) : NULL;
    warning_add(run->warnings, WARN_REPEATED_ROWS,
                "%zu of the %zu rows of the test_dataset are also training rows, so its %s of %.4g "
                "may flatter%s",
                repeats, tested->count, metric->name, overall->score, others ? others : "");
    return true;
}
