/* Each row's target is guessed from the mean targets of the other rows that have its terms. */
#include "core/text/relevance.h"

#include <math.h>
#include <string.h>

#define PRIOR_ROWS 5 /* of the mean target, which keep a rare term from counting much */
#define STANDARD_ERRORS 2

typedef struct {
    double sum; /* of the targets, less their mean */
    double rows;
} TermTargets;

typedef struct {
    double products;
    double guess_squares;
    double target_squares;
} Covariances;

static double mean_of(const double *values, size_t count)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    return mean;
}

static void sum_targets(const Corpus *corpus, const double *target, double mean, TermTargets *terms)
{
    memset(terms, 0, corpus->terms * sizeof *terms);
    for (size_t row = 0; row < corpus->rows; row++) {
        for (uint64_t first = corpus->start[row], e = first; e < corpus->start[row + 1]; e++) {
            bool counts = corpus_is_first(corpus, first, e);
            terms[corpus->number[e]].sum += counts * (target[row] - mean);
            terms[corpus->number[e]].rows += counts;
        }
    }
}

static double guess_row(const Corpus *corpus, const TermTargets *terms, size_t row, double own)
{
    double sum = 0, count = 1;
    for (uint64_t e = corpus->start[row]; e < corpus->start[row + 1]; e++, count++) {
        const TermTargets *term = &terms[corpus->number[e]];
        sum += (term->sum - own) / (term->rows - 1 + PRIOR_ROWS);
    }
    return sum / sqrt(count);
}

double corpus_relevance(const Corpus *corpus, const double *targets, size_t count)
{
    size_t rows = corpus->rows;
    g_autofree TermTargets *terms = g_new(TermTargets, corpus->terms + 1);
    Covariances all = {0};
    for (const double *target = targets; target < targets + count * rows; target += rows) {
        double mean = mean_of(target, rows), guesses = 0;
        sum_targets(corpus, target, mean, terms);
        for (size_t row = 0; row < rows; row++) {
            double own = target[row] - mean, guess = guess_row(corpus, terms, row, own);
            all.products += guess * own;
            all.guess_squares += guess * guess;
            all.target_squares += own * own;
            guesses += guess;
        }
        all.guess_squares -= guesses * guesses / (double)rows;
    }
    /* fmax() passes over the NAN of a target that never changes. */
    double correlation = all.products / sqrt(all.guess_squares) / sqrt(all.target_squares);
    return pow(fmin(fmax(correlation - STANDARD_ERRORS / sqrt((double)rows), 0), 1), 2);
}
