#include "accel/gpu/problem.h"
#include "accel/host_memory.h"

bool take_sums(Heap *heap, Span *span, size_t count, AccelError *error)
{
    double *zeros = host_new(count, sizeof *zeros, error);
    bool taken = zeros && heap_take(heap, span, count * sizeof *zeros, error) &&
                 heap_write(heap, span->start, zeros, count * sizeof *zeros, error);
    free(zeros);
    return taken;
}

AccelProblem *problem_new(AccelData *data, const uint32_t *rows, size_t count, AccelError *error)
{
    Heap *heap = &data->device->heap;
    AccelProblem *problem = host_new(1, sizeof *problem, error);
    if (!problem)
        return NULL;
    problem->data = data;
    problem->count = count;
    problem->rows = host_new(count, sizeof *rows, error);
    problem->active = host_new(count, sizeof(Entry), error);
    if (!problem->rows || !problem->active || !take_sums(heap, &problem->f, count, error) ||
        !heap_take(heap, &problem->targets, count * sizeof(Entry), error)) {
        problem_free(problem);
        return NULL;
    }
    for (size_t p = 0; p < count; p++)
        problem->rows[p] = rows[p];
    return problem;
}

void problem_free(AccelProblem *problem)
{
    heap_give_back(&problem->data->device->heap, &problem->targets);
    heap_give_back(&problem->data->device->heap, &problem->f);
    free(problem->rows);
    free(problem->active);
    free(problem);
}

bool problem_activate(AccelProblem *problem, const uint32_t *positions, size_t count,
                      AccelError *error)
{
    for (size_t a = 0; a < count; a++)
        problem->active[a] = (Entry){problem->rows[positions[a]], positions[a]};
    problem->active_count = count;
    problem->activations++;
    return heap_write(&problem->data->device->heap, problem->targets.start, problem->active,
                      count * sizeof(Entry), error);
}

bool problem_read(AccelProblem *problem, double *f, AccelError *error)
{
    double *all = host_new(problem->count, sizeof *all, error);
    bool read = all && heap_read(&problem->data->device->heap, problem->f.start, all,
                                 problem->count * sizeof *all, error);
    for (size_t a = 0; read && a < problem->active_count; a++)
        f[a] = all[problem->active[a].place];
    free(all);
    return read;
}
