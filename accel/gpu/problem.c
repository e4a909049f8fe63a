#include "accel/gpu/problem.h"
#include "accel/host_memory.h"

#include <string.h>

AccelProblem *problem_new(AccelData *data, const uint32_t *rows, size_t count, AccelError *error)
{
    AccelProblem *problem = host_new(1, sizeof *problem, error);
    if (!problem)
        return NULL;
    problem->data = data;
    problem->count = count;
    problem->rows = host_new(count, sizeof *rows, error);
    problem->active = host_new(count, sizeof(Entry), error);
    if (!problem->rows || !problem->active ||
        !buffer_new(data->device, &problem->targets, count * sizeof(Entry), error) ||
        !buffer_new(data->device, &problem->f, count * sizeof(double), error) ||
        !buffer_zero(data->device, problem->f, error)) {
        problem_free(problem);
        return NULL;
    }
    for (size_t p = 0; p < count; p++)
        problem->rows[p] = rows[p];
    return problem;
}

void problem_free(AccelProblem *problem)
{
    buffer_free(problem->data->device, &problem->targets);
    buffer_free(problem->data->device, &problem->f);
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
    return buffer_write(problem->data->device, problem->targets, 0, problem->active,
                        count * sizeof(Entry), error);
}

/* As many active rows from `first` on as the scratch buffer holds, at `size` bytes a value. */
static Patch scratch_patch(const AccelProblem *problem, size_t vectors, size_t first, size_t size)
{
    size_t room = problem->data->device->scratch.bytes / size / vectors;
    size_t targets = smaller(problem->active_count - first, room);
    return (Patch){
        .stride = targets, .vectors = vectors, .first_target = first, .targets = targets};
}

bool problem_read(AccelProblem *problem, double *f, AccelError *error)
{
    AccelDevice *device = problem->data->device;
    for (size_t a = 0; a < problem->active_count;) {
        Patch patch = scratch_patch(problem, 1, a, sizeof *f);
        Launch gather = {
            KERNEL_GATHER,
            divide_up(patch.targets, GROUP),
            1,
            &patch,
            sizeof patch,
            .buffers = {problem->targets.memory, problem->f.memory, device->scratch.memory}};
        if (!data_launch(problem->data, &gather, error) ||
            !buffer_read(device, device->scratch, f + a, patch.targets * sizeof *f, error))
            return false;
        a += patch.targets;
    }
    return true;
}

static bool send_vectors(AccelDevice *device, const uint32_t *rows, size_t count, AccelError *error)
{
    Entry entries[SET];
    for (size_t v = 0; v < count; v++)
        entries[v] = (Entry){.row = rows[v]};
    return buffer_write(device, device->vectors, 0, entries, count * sizeof *entries, error);
}

/* Copies the patch in the scratch buffer to host lines that are `pitch` bytes apart. */
static bool fetch_scratch(const AccelData *data, Patch patch, char *out, size_t pitch,
                          AccelError *error)
{
    AccelDevice *device = data->device;
    size_t line = patch.targets * data->real_size;
    if (line == pitch || patch.vectors == 1)
        return buffer_read(device, device->scratch, out, patch.vectors * line, error);

    char *packed = host_new(patch.vectors, line, error);
    bool fetched =
        packed && buffer_read(device, device->scratch, packed, patch.vectors * line, error);
    for (size_t v = 0; fetched && v < patch.vectors; v++)
        memcpy(out + v * pitch, packed + v * line, line);
    free(packed);
    return fetched;
}

bool problem_accumulate(AccelProblem *problem, Patch patch, Buffer values, AccelError *error)
{
    AccelDevice *device = problem->data->device;
    return data_launch(
        problem->data,
        &(Launch){KERNEL_ACCUMULATE, divide_up(patch.targets, GROUP), 1, &patch, sizeof patch,
                  .buffers = {device->vectors.memory, problem->targets.memory, device->coef.memory,
                              values.memory, problem->f.memory}},
        error);
}

/* Computes the vectors' kernel values a patch at a time. It copies them to `out`, or without one
 * adds them to f, each times its `coef`. */
static bool sweep(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  char *out, size_t stride, AccelError *error)
{
    AccelData *data = problem->data;
    AccelDevice *device = data->device;
    size_t size = data->real_size;
    for (size_t v = 0; v < count; v += SET) {
        size_t batch = smaller(count - v, SET);
        if (!send_vectors(device, vectors + v, batch, error) ||
            (coef && !buffer_write(device, device->coef, 0, coef + v, batch * sizeof *coef, error)))
            return false;
        for (size_t a = 0; a < problem->active_count;) {
            Patch patch = scratch_patch(problem, batch, a, size);
            if (!data_compute(data, patch, device->vectors, problem->targets, device->scratch,
                              error))
                return false;
            bool used = out ? fetch_scratch(data, patch, out + (v * stride + a) * size,
                                            stride * size, error)
                            : problem_accumulate(problem, patch, device->scratch, error);
            if (!used)
                return false;
            a += patch.targets;
        }
    }
    return true;
}

bool problem_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                  size_t stride, AccelError *error)
{
    return sweep(problem, vectors, NULL, count, out, stride, error);
}

bool problem_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                   AccelError *error)
{
    return sweep(problem, vectors, coef, count, NULL, 0, error);
}
