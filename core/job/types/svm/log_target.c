/* A dataset's statistics say nothing of its labels' logarithms, so this reads the labels. */
#include "core/base/number.h"
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"
#include "core/job/variants.h"

/* A submission reads no more than so many runs of labels, spread evenly over the dataset. */
#define SAMPLED_RUNS 256
#define RUN_ROWS 512

static bool check_label(const Dataset *train, size_t row, Fault *fault)
{
    if (train->y[row] > 0 || row_weight(train, row) == 0)
        return true;
    job_refuse(fault, ERR_UNSUITABLE_LABELS, "target", NULL,
               "the target \"log\" needs labels above 0, and row %zu has %s", row + 1,
               number_text(train->y[row]).text);
    return fault_advise(fault, "Leave out \"target\", or add a constant to the labels.");
}

bool log_target_check(const JobSpec *spec, const Dataset *train, Fault *fault)
{
    bool logged = false;
    for (size_t v = 0; v < job_variant_count(spec); v++)
        logged |= job_variant(spec, v)->target == TARGET_LOG;
    for (size_t row = 0; logged && row < train->x.rows; row++)
        if (!check_label(train, row, fault))
            return false;
    return true;
}

bool log_target_deviation(const Dataset *train, double *deviation, Fault *fault)
{
    size_t rows = train->x.rows, stride = MAX(rows / SAMPLED_RUNS, RUN_ROWS);
    double total = 0, mean = 0, squares = 0;
    for (size_t first = 0; first < rows; first += stride) {
        for (size_t row = first; row < MIN(first + RUN_ROWS, rows); row++) {
            double weight = row_weight(train, row);
            if (!check_label(train, row, fault))
                return false;
            if (weight == 0)
                continue;
            double value = log(train->y[row]), step = value - mean;
            total += weight;
            mean += weight / total * step;
            squares += weight * step * (value - mean);
        }
    }
    *deviation = sqrt(squares / total);
    return true;
}
