#include "core/predict/scored_rows.h"

#include "core/base/memory.h"

bool scored_rows_reserve(ScoredRows *scored, size_t rows, size_t classes, bool ranked, Fault *fault)
{
    scored->rows = TRY_ARRAY(ScoredRow, rows, fault);
    if (!scored->rows || !ranked || classes <= 2)
        return scored->rows;
    size_t scores = rows * classes;
    scored->class_scores = TRY_ARRAY(double, scores, fault);
    return scored->class_scores;
}

void scored_rows_clear(ScoredRows *scored)
{
    g_free(scored->rows);
    g_free(scored->class_scores);
}
