/* Each row's target is guessed from the mean targets of the other rows that have its terms. */
#include "core/text/relevance.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"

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

static void sum_targets(const Corpus *corpus, CorpusRows rows, const double *target, double mean,
                        TermTargets *terms)
{
    memset(terms, 0, corpus->terms * sizeof *terms);
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = rows.rows[i];
        for (uint64_t first = corpus->start[row], e = first; e < corpus->start[row + 1]; e++) {
            bool counts = corpus_is_first(corpus, first, e);
            terms[corpus->number[e]].sum += counts * (target[i] - mean);
            terms[corpus->number[e]].rows += counts;
        }
    }
}

/* A term that none of the other rows has adds nothing. */
static double guess_row(const Corpus *corpus, const TermTargets *terms, size_t row, double own)
{
    double sum = 0, count = 1;
    for (uint64_t e = corpus->start[row]; e < corpus->start[row + 1]; e++) {
        const TermTargets *term = &terms[corpus->number[e]];
        sum += (term->sum - own) / (term->rows - 1 + PRIOR_ROWS);
        count += term->rows > 1;
    }
    return sum / sqrt(count);
}

bool corpus_relevance(const Corpus *corpus, CorpusRows rows, const double *targets, size_t count,
                      double *relevance, Fault *fault)
{
    g_autofree TermTargets *terms = TRY_ARRAY(TermTargets, corpus->terms, fault);
    if (!terms)
        return false;
    Covariances all = {0};
    for (size_t t = 0; t < count; t++) {
        const double *target = targets + t * rows.count;
        double mean = mean_of(target, rows.count), guesses = 0;
        sum_targets(corpus, rows, target, mean, terms);
        for (size_t i = 0; i < rows.count; i++) {
            double own = target[i] - mean, guess = guess_row(corpus, terms, rows.rows[i], own);
            all.products += guess * own;
            all.guess_squares += guess * guess;
            all.target_squares += own * own;
            guesses += guess;
        }
        all.guess_squares -= guesses * guesses / (double)rows.count;
    }
    /* fmax() passes over the NAN of a target that never changes. */
    double correlation = all.products / sqrt(all.guess_squares) / sqrt(all.target_squares);
    double beyond_chance = correlation - STANDARD_ERRORS / sqrt((double)rows.count);
    *relevance = pow(fmin(fmax(beyond_chance, 0), 1), 2);
    return true;
}
