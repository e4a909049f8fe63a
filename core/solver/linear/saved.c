/* The solver can begin at any weights and coefficients, so those are all the state that it saves.
 */
#include <string.h>

#include "core/base/memory.h"
#include "core/solver/linear/state.h"

void linear_save(const LinearState *state)
{
    const LinearProblem *problem = &state->problem;
    const LinearRows *rows = problem->rows;
    Snapshot snapshot = {0};
    SNAPSHOT_PUT(&snapshot, &state->fit->iterations, 1);
    snapshot_put_sparse(&snapshot, problem->w, rows->width);
    for (size_t i = 0; i < rows->count; i++)
        SNAPSHOT_PUT(&snapshot, &problem->examples[rows->listed[i]].coef, 1);
    keeper_keep_state(problem->keeper, &snapshot);
}

void linear_resume(LinearState *state, SnapshotReader saved)
{
    const LinearProblem *problem = &state->problem;
    const LinearRows *rows = problem->rows;
    uint64_t iterations = 0;
    SNAPSHOT_GET(&saved, &iterations, 1);
    AUTO_FREE double *w = snapshot_get_sparse(&saved, rows->width);
    if (!w || saved.left != rows->count * sizeof(double))
        return;
    state->fit->iterations = state->resumed_at = iterations;
    memcpy(problem->w, w, rows->width * sizeof *w);
    for (size_t i = 0; i < rows->count; i++)
        SNAPSHOT_GET(&saved, &problem->examples[rows->listed[i]].coef, 1);
}
