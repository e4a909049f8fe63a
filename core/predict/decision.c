#include "core/predict/decision.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/model/probability.h"

/* Enough to keep a device busy, and little enough that a cancel takes effect soon. */
#define BLOCK_ROWS 16384
#define BLOCK_VALUES (1 << 19)

size_t decision_block_rows(const DecisionFunctions *functions, size_t rows, size_t width)
{
    size_t fitting =
        MIN(BLOCK_VALUES / MAX(function_count(functions), 1), DECISION_BLOCK_ENTRIES / (width + 1));
    return MIN(rows, CLAMP(fitting, 1, BLOCK_ROWS));
}

bool decision_block_init(DecisionBlock *block, const DecisionFunctions *functions, size_t rows,
                         size_t width, Fault *fault)
{
    size_t classes = functions->classes, pairs = function_count(functions);
    size_t capacity = decision_block_rows(functions, rows, width), values = capacity * pairs;
    *block = (DecisionBlock){classes,
                             pairs,
                             stand_against_rest(functions),
                             capacity,
                             TRY_ARRAY(double, values, fault),
                             TRY_ARRAY(uint32_t, classes, fault)};
    return block->values && block->votes;
}

void decision_block_clear(DecisionBlock *block)
{
    g_free(block->values);
    g_free(block->votes);
}

bool decision_block_run(DecisionBlock *block, const Decider *decider, Accel *accel,
                        const AccelMatrix *rows, DecisionNeed need, Fault *fault)
{
    if (!decider_run(decider, accel, rows, need, block->values, fault))
        return false;
    for (size_t i = 0; i < rows->rows * block->pairs; i++)
        if (!isfinite(block->values[i]))
            return fault_set(fault, ERR_OVERFLOW,
                             "a row's values are too large for the model's kernel");
    return true;
}

size_t decision_block_winner(const DecisionBlock *block, size_t row)
{
    const double *value = block->values + row * block->pairs;
    if (block->against_rest)
        return likeliest_class(value, block->classes);
    if (block->classes == 2)
        return *value <= 0;
    uint32_t *votes = memset(block->votes, 0, block->classes * sizeof *votes);
    size_t winner = 0;
    for (size_t first = 0; first < block->classes; first++) {
        uint32_t won = votes[first];
        for (size_t second = first + 1; second < block->classes; second++, value++) {
            won += *value > 0;
            votes[second] += *value <= 0;
        }
        votes[first] = won;
        if (won > votes[winner])
            winner = first;
    }
    return winner;
}

/* From pairs, a class gets its votes, and less than a third of one for the sum of its decision
 * values. */
void decision_block_class_scores(const DecisionBlock *block, size_t row, double *scores)
{
    const double *value = block->values + row * block->pairs;
    if (block->against_rest) {
        memcpy(scores, value, block->classes * sizeof *scores);
        return;
    }
    uint32_t *votes = memset(block->votes, 0, block->classes * sizeof *votes);
    double *sum = memset(scores, 0, block->classes * sizeof *scores);
    for (size_t first = 0; first < block->classes; first++) {
        for (size_t second = first + 1; second < block->classes; second++, value++) {
            votes[*value > 0 ? first : second]++;
            sum[first] += *value;
            sum[second] -= *value;
        }
        scores[first] = votes[first] + sum[first] / (3 * (fabs(sum[first]) + 1));
    }
}
