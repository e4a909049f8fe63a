#include "accel/gpu/smo.h"
#include "accel/gpu/store.h"
#include "accel/host_memory.h"

#include <string.h>

void smo_end(AccelProblem *problem)
{
    AccelDevice *device = problem->data->device;
    Smo *smo = problem->smo;
    if (!smo)
        return;
    Smo **link = &device->smos;
    while (*link != smo)
        link = &(*link)->next;
    *link = smo->next;
    store_leave(smo);
    heap_give_back(&device->heap, &smo->arrays);
    heap_give_back(&device->heap, &smo->columns);
    free(smo->column);
    free(smo->marks);
    free(smo);
    problem->smo = NULL;
}

static bool send_dual(Heap *heap, Smo *smo, const AccelDual *dual, AccelError *error)
{
    const double *arrays[DUAL_ARRAYS] = {
        [DUAL_BETA] = dual->beta,
        [DUAL_TARGET] = dual->target,
        [DUAL_LOWER] = dual->lower,
        [DUAL_UPPER] = dual->upper,
    };
    size_t bytes = smo->dual.variables * sizeof(double);
    char *joined = host_new(DUAL_ARRAYS, bytes, error);
    for (size_t a = 0; joined && a < DUAL_ARRAYS; a++)
        memcpy(joined + a * bytes, arrays[a], bytes);
    bool sent = joined && heap_take(heap, &smo->arrays, DUAL_ARRAYS * bytes, error) &&
                heap_write(heap, smo->arrays.start, joined, DUAL_ARRAYS * bytes, error);
    smo->dual.arrays = smo->arrays.start;
    free(joined);
    return sent;
}

bool smo_begin(AccelProblem *problem, const AccelDual *dual, AccelError *error)
{
    AccelDevice *device = problem->data->device;
    smo_end(problem);
    size_t variables = dual->rows * dual->halves;
    if (variables > INT32_MAX)
        return accel_fail(error, ACCEL_TOO_LARGE, "%zu variables are over a GPU's limit of %d",
                          variables, INT32_MAX);
    Smo *smo = problem->smo = host_new(1, sizeof *smo, error);
    if (!smo)
        return false;
    smo->problem = problem;
    smo->next = device->smos;
    device->smos = smo;
    device->planned = false;
    smo->dual = (DeviceDual){.f = problem->f.start,
                             .active = problem->targets.start,
                             .rows = dual->rows,
                             .variables = variables,
                             .sums = dual->two_sums ? 2 : 1};
    smo->whole = variables <= WHOLE;
    smo->column = host_new(dual->rows, sizeof *smo->column, error);
    smo->marks = host_new(variables, sizeof *smo->marks, error);
    if (smo->column && smo->marks && send_dual(&device->heap, smo, dual, error) &&
        heap_take(&device->heap, &smo->columns, dual->rows * sizeof *smo->column, error))
        return true;
    smo_end(problem);
    return false;
}

bool smo_read(AccelProblem *problem, double *beta, AccelError *error)
{
    _Static_assert(DUAL_BETA == 0, "beta heads the arrays");
    const DeviceDual *dual = &problem->smo->dual;
    return heap_read(&problem->data->device->heap, dual->arrays, beta,
                     dual->variables * sizeof *beta, error);
}

void smo_follow_activation(Smo *smo)
{
    const AccelProblem *problem = smo->problem;
    if (smo->activations == problem->activations)
        return;
    smo->activations = problem->activations;
    smo->dual.active_count = problem->active_count;
    store_outdate(smo->store);

    for (size_t a = 0; a < problem->active_count; a++)
        smo->marks[problem->active[a].place] = true;
    for (size_t m = 0; m < smo->set.count; m++)
        if (!smo->marks[position_of(smo, smo->set.members[m].place)])
            smo->set.standing[m] = STANDING_INACTIVE;
    memset(smo->marks, false, smo->dual.rows);
}
