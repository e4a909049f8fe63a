#include "core/evaluate/uncertainty.h"

#include <math.h>

/* The F1 of a common class varies about half as much as an accuracy of the same size. */
#define MOST_TRIALS_A_ROW 3

/* The 97.5th percentile of Student's t, by Fisher's expansion. */
static double student_t(double freedom)
{
    return 1.95996 +
           (2.3723 + (2.8225 + (2.5558 + 1.5895 / freedom) / freedom) / freedom) / freedom;
}

/* Wilson's interval, for the number of trials that would give this standard error. A score of 0 or
 * 1 has none, and one very near them has too little to go by. */
static void bound_share(Estimate *estimate, double t, SampleSize size)
{
    double share = estimate->score, variance = share * (1 - share);
    double trials =
        estimate->standard_error > 1e-12 && variance > 0
            ? fmin(variance / pow(estimate->standard_error, 2), MOST_TRIALS_A_ROW * size.rows)
            : size.trials;
    double pull = t * t / trials, centre = (share + pull / 2) / (1 + pull);
    double reach = sqrt(pull * (variance + pull / 4)) / (1 + pull);
    estimate->low = CLAMP(centre - reach, 0, share);
    estimate->high = CLAMP(centre + reach, share, 1);
}

/* An error is skewed, so its interval is symmetric in its logarithm. 1 - r2 is such an error. */
static void bound_error(Estimate *estimate, double t, bool is_error)
{
    double error = is_error ? estimate->score : 1 - estimate->score;
    double factor = error > 0 ? exp(t * estimate->standard_error / error) : 1;
    estimate->low = is_error ? error / factor : 1 - error * factor;
    estimate->high = is_error ? error * factor : 1 - error / factor;
}

Estimate jackknife(Metric metric, double score, const double *without, size_t blocks,
                   SampleSize size)
{
    double count = (double)blocks, mean = 0, squares = 0;
    for (size_t b = 0; b < blocks; b++)
        mean += without[b] / count;
    for (size_t b = 0; b < blocks; b++)
        squares += pow(without[b] - mean, 2);
    Estimate estimate = {score, .standard_error = sqrt(squares * (count - 1) / count)};
    if (METRICS[metric].for_regression)
        bound_error(&estimate, student_t(count - 1), METRICS[metric].is_error);
    else
        bound_share(&estimate, student_t(count - 1), size);
    bool known =
        blocks > 1 && isfinite(score + estimate.standard_error + estimate.low + estimate.high);
    return known ? estimate : (Estimate){score, NAN, NAN, NAN};
}

Estimate estimate_worsened(Estimate estimate, Metric metric, double loss)
{
    const MetricInfo *info = &METRICS[metric];
    double step = info->is_error ? loss : -loss, least = info->for_regression ? -INFINITY : 0;
    return (Estimate){MAX(least, estimate.score + step), estimate.standard_error,
                      MAX(least, estimate.low + step), MAX(least, estimate.high + step)};
}

Estimate r2_moved_to(Estimate estimate, double r2)
{
    double factor = estimate.score < 1 ? (1 - r2) / (1 - estimate.score) : 1;
    return (Estimate){r2, factor * estimate.standard_error, 1 - factor * (1 - estimate.low),
                      1 - factor * (1 - estimate.high)};
}

json_t *uncertainty_json(const Estimate *estimate)
{
    json_t *interval = json_pack("[ff]", estimate->low, estimate->high); /* NULL with a NAN */
    return json_pack("{so so?}", "standard_error", number_json(estimate->standard_error),
                     "interval", interval);
}
