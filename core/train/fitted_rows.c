#include "core/train/fitted_rows.h"

#include <math.h>

/* A regression's sums serve if they may be off by no more than so many tolerances. */
#define MOST_DOUBT 32

/* A row takes part only in its own class's pairs. With more than two classes, those settle the vote
 * only if it wins them all. A sum that may lie across the boundary settles nothing. */
static bool settle_class(const JobRun *run, const FittedSvm *svm, size_t own, size_t place,
                         ScoredRow *row)
{
    size_t classes = run->rows.classes;
    if (svm->functions.weights)
        return false;
    row->truth = row->predicted = (double)own;
    for (size_t other = 0; other < classes; other++) {
        if (other == own)
            continue;
        const Fit *fit = &svm->fits[pair_index(own, other, classes)];
        if (!fit->sums)
            return false;
        size_t before = other < own ? row_set_class_size(&run->rows, other) : 0;
        row->decision = fit->sums[before + place] - fit->rho;
        bool wins = (row->decision > 0) == (own < other);
        if (fabs(row->decision) <= run->spec->tolerance + fit->sum_doubt || (!wins && classes > 2))
            return false;
        row->predicted = (double)(wins ? own : other);
    }
    return true;
}

static bool settle(const JobRun *run, const FittedSvm *svm, size_t own, size_t place,
                   ScoredRow *row)
{
    size_t number = run->rows.rows[run->rows.class_start[own] + place];
    *row = (ScoredRow){.weight = row_weight(run->train, number), .row = number};
    if (svm_is_classifier(run->spec->type))
        return settle_class(run, svm, own, place, row);
    const Fit *fit = svm->fits;
    if (!fit->sums || fit->sum_doubt > MOST_DOUBT * run->spec->tolerance)
        return false;
    row->truth = run->train->y[number];
    row->decision = fit->sums[place] - fit->rho;
    row->predicted = target_decode(run->spec->target, row->decision);
    return true;
}

size_t score_fitted_rows(const JobRun *run, const FittedSvm *svm, RowSet *some, ScoredRow *scored)
{
    size_t count = 0, left = 0;
    for (size_t own = 0, i = 0; own < some->classes; some->class_start[++own] = left) {
        const uint32_t *class_rows = run->rows.rows + run->rows.class_start[own];
        for (size_t place = 0; i < some->class_start[own + 1]; i++) {
            while (class_rows[place] != some->rows[i])
                place++;
            if (settle(run, svm, own, place, &scored[count]))
                count++;
            else
                some->rows[left++] = some->rows[i];
        }
    }
    some->count = left;
    return count;
}
