#include "accel/gpu/sweep.h"
#include "accel/gpu/batch.h"
#include "accel/host_memory.h"

#include <string.h>

typedef struct {
    Request request;
    const uint32_t *vectors;
    size_t count;
    const double *coef; /* `outputs` for each vector */
    size_t outputs;
    uint64_t sums; /* in the heap: one for each position, output by output */

    /* Where the next patch begins. */
    size_t vector;
    size_t target;
} Sweep;

static bool is_unfinished(const Sweep *sweep)
{
    return sweep->vector < sweep->count && sweep->request.problem->active_count;
}

/* Queues the next patch in what is left of the scratch buffer, from `*used` on. It has no targets
 * if too little is left. */
static Patch queue_patch(const Sweep *sweep, uint64_t *used)
{
    const AccelProblem *problem = sweep->request.problem;
    AccelData *data = problem->data;
    Mail *mail = &data->device->mail;
    size_t vectors = smaller(sweep->count - sweep->vector, SET);
    size_t room = (data->device->scratch.bytes - *used) / data->real_size / vectors;
    if (room >= TILE || *used)
        room = room / TILE * TILE;
    size_t targets = smaller(problem->active_count - sweep->target, room);
    Patch patch = {{*used, targets},
                   mail_end(mail),
                   problem->targets.start + sweep->target * sizeof(Entry),
                   vectors,
                   .target_count = targets};
    for (size_t v = 0; targets && v < vectors; v++)
        MAIL_POST(mail, Entry, sweep->vectors[sweep->vector + v], v);
    data_queue(data, patch);
    *used += vectors * targets * data->real_size;
    return patch;
}

static void advance(Sweep *sweep, Patch patch)
{
    sweep->target += patch.target_count;
    if (sweep->target == sweep->request.problem->active_count) {
        sweep->target = 0;
        sweep->vector += patch.vector_count;
    }
}

static void add_sums(const Sweep *sweep, Patch patch, Jobs *jobs)
{
    const AccelProblem *problem = sweep->request.problem;
    Mail *mail = &problem->data->device->mail;
    for (size_t o = 0; o < sweep->outputs; o++) {
        Sum sum = {patch.out, mail_end(mail), patch.targets,
                   sweep->sums + o * problem->count * sizeof(double),
                   .target_count = patch.target_count};
        for (size_t v = 0; v < patch.vector_count; v++) {
            double coef = sweep->coef[(sweep->vector + v) * sweep->outputs + o];
            if (coef != 0) {
                MAIL_POST(mail, Term, coef, v);
                sum.term_count++;
            }
        }
        jobs_add(jobs, &sum, sizeof sum, divide_up(patch.target_count, GROUP));
    }
}

/* A sweep has at most one patch in a step, or two jobs might add to the same sums. */
static bool add_up(Request *requests, AccelError *error)
{
    const AccelData *data = requests->problem->data;
    AccelDevice *device = data->device;
    for (;;) {
        mail_restart(&device->mail);
        Jobs sums = {0};
        uint64_t used = 0;
        for (Request *request = requests; request; request = request->next) {
            Sweep *sweep = (Sweep *)request;
            Patch patch = is_unfinished(sweep) ? queue_patch(sweep, &used) : (Patch){0};
            if (patch.target_count) {
                add_sums(sweep, patch, &sums);
                advance(sweep, patch);
            }
        }
        if (!sums.count)
            return true;
        bool added =
            batch_compute(requests, device->scratch, error) &&
            jobs_launch(&sums, device, data->precision, KERNEL_ACCUMULATE, device->scratch, error);
        jobs_clear(&sums);
        if (!added)
            return false;
    }
}

bool sweep_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                 AccelError *error)
{
    Sweep sweep = {{add_up, problem, .urgent = true}, vectors, count, coef, 1,
                   .sums = problem->f.start};
    return batch_submit(&sweep.request, error);
}

bool sweep_weigh(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                 size_t outputs, double *sums, AccelError *error)
{
    Heap *heap = &problem->data->device->heap;
    size_t total = outputs * problem->count;
    Span span = {0};
    bool weighed = take_sums(heap, &span, total, error);
    Sweep sweep = {{.problem = problem}, vectors, count, coef, outputs, .sums = span.start};
    weighed = weighed && add_up(&sweep.request, error) &&
              heap_read(heap, span.start, sums, total * sizeof *sums, error);
    heap_give_back(heap, &span);
    return weighed;
}

/* Copies the patch in the scratch buffer to host lines that are `pitch` bytes apart. */
static bool fetch_scratch(const AccelData *data, Patch patch, char *out, size_t pitch,
                          AccelError *error)
{
    AccelDevice *device = data->device;
    size_t line = patch.target_count * data->real_size, bytes = patch.vector_count * line;
    if (line == pitch || patch.vector_count == 1)
        return buffer_read(&device->budget, device->scratch, 0, out, bytes, error);

    char *packed = host_new(bytes, 1, error);
    bool fetched = packed && buffer_read(&device->budget, device->scratch, 0, packed, bytes, error);
    for (size_t v = 0; fetched && v < patch.vector_count; v++)
        memcpy(out + v * pitch, packed + v * line, line);
    free(packed);
    return fetched;
}

bool sweep_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                size_t stride, AccelError *error)
{
    AccelData *data = problem->data;
    for (Sweep sweep = {{.problem = problem}, vectors, .count = count}; is_unfinished(&sweep);) {
        mail_restart(&data->device->mail);
        Patch patch = queue_patch(&sweep, &(uint64_t){0});
        char *corner = (char *)out + (sweep.vector * stride + sweep.target) * data->real_size;
        if (!data_compute(data, data->device->scratch, error) ||
            !fetch_scratch(data, patch, corner, stride * data->real_size, error))
            return false;
        advance(&sweep, patch);
    }
    return true;
}
