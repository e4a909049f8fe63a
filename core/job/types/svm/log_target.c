/* Refuses labels that have no logarithm. */
#include "core/base/number.h"
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"
#include "core/job/variants.h"

static bool refuse(size_t row, double label, Fault *fault)
{
    job_refuse(fault, ERR_UNSUITABLE_LABELS, "target", NULL,
               "the target \"log\" needs labels above 0, and row %zu has %s", row,
               number_text(label).text);
    return fault_advise(fault, "Leave out \"target\", or add a constant to the labels.");
}

bool log_target_check(const JobSpec *spec, const Dataset *train, Fault *fault)
{
    bool logged = false;
    for (size_t v = 0; v < job_variant_count(spec); v++)
        logged |= job_variant(spec, v)->target == TARGET_LOG;
    for (size_t row = 0; logged && row < train->x.rows; row++)
        if (train->y[row] <= 0 && row_weight(train, row) > 0)
            return refuse(row + 1, train->y[row], fault);
    return true;
}

bool log_target_foresee(const Statistics *statistics, Fault *fault)
{
    return !statistics->row_without_log ||
           refuse(statistics->row_without_log, statistics->label_without_log, fault);
}
