/* The host's processor as a device. */
#include <stdlib.h>
#include <string.h>

#include "accel/backends.h"
#include "accel/cpu/reuse.h"
#include "accel/cpu/row_cache.h"
#include "accel/cpu/small_changes.h"
#include "accel/cpu/square.h"
#include "accel/host.h"
#include "accel/host_memory.h"

static const CpuKernels *const KERNELS[ISA_COUNT][ACCEL_PRECISIONS] = {
    [ISA_PORTABLE] = {&cpu_kernels_portable_f32, &cpu_kernels_portable_f64},
#ifdef __x86_64__
    [ISA_AVX2] = {&cpu_kernels_avx2_f32, &cpu_kernels_avx2_f64, &cpu_kernels_avx2_int16,
                  &cpu_kernels_avx2_int8},
    [ISA_AVX512] = {&cpu_kernels_avx512_f32, &cpu_kernels_avx512_f64, &cpu_kernels_avx512_int16,
                    &cpu_kernels_avx512_int8},
#endif
};

static AccelInfo describe(const AccelOptions *options)
{
    AccelInfo info = {
        .id = "cpu",
        .memory_bytes = options->memory_bytes ? options->memory_bytes : host_memory(),
        .threads = options->threads ? options->threads : host_threads(),
        .float64 = true,
        .int16 = KERNELS[isa_chosen()][ACCEL_INT16],
        .int8 = KERNELS[isa_chosen()][ACCEL_INT8],
        .abilities = BACKENDS[BACKEND_HOST].abilities,
    };
    char processor[64];
    host_processor_name(processor, sizeof processor);
    snprintf(info.name, sizeof info.name, "%s (%s)", processor, ISA_NAMES[isa_chosen()]);
    return info;
}

static size_t cpu_probe(AccelInfo *found, size_t capacity)
{
    if (capacity > 0)
        *found = describe(&(AccelOptions){0});
    return capacity > 0;
}

static AccelDevice *cpu_open(const char *unit, const AccelOptions *options, AccelInfo *info,
                             AccelError *error)
{
    if (*unit) {
        accel_fail(error, ACCEL_UNAVAILABLE, "there is no cpu:%s: the device's name is cpu", unit);
        return NULL;
    }
    AccelDevice *device = host_new(1, sizeof *device, error);
    if (device) {
        *info = describe(options);
        device->threads = info->threads;
        device->isa = isa_chosen();
        device->budget.limit = info->memory_bytes;
    }
    return device;
}

static void cpu_close(AccelDevice *device)
{
    free(device);
}

void data_unload(AccelData *data)
{
    row_cache_free(data->spare_cache);
    square_unshare(data);
    buffer_release(&data->feature);
    buffer_release(&data->centre);
    buffer_release(&data->encoded);
    free(data);
}

AccelData *data_load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                     AccelPrecision precision, AccelError *error)
{
    if (!KERNELS[device->isa][precision]) {
        accel_fail(error, ACCEL_UNSUPPORTED, "this processor gains nothing from integers");
        return NULL;
    }
    AccelData *data = host_new(1, sizeof *data, error);
    if (!data)
        return NULL;
    *data = (AccelData){.device = device, .x = *x, .kernels = KERNELS[device->isa][precision]};
    if (plan_data(data, kernel, precision, error))
        return data;
    data_unload(data);
    return NULL;
}

static void cpu_release(AccelProblem *problem)
{
    reuse_end(problem);
    row_list_clear(&problem->active);
    row_list_clear(&problem->strangers);
    small_changes_clear(&problem->small_changes);
    Buffer *buffers[] = {&problem->rows, &problem->f, &problem->positions, &problem->active_f,
                         &problem->weights};
    for (size_t b = 0; b < sizeof buffers / sizeof *buffers; b++)
        buffer_release(buffers[b]);
    free(problem);
}

static AccelProblem *cpu_problem(AccelData *data, const uint32_t *rows, size_t count,
                                 AccelError *error)
{
    AccelProblem *problem = host_new(1, sizeof *problem, error);
    if (!problem)
        return NULL;
    *problem =
        (AccelProblem){.data = data, .count = count, .active.data = data, .strangers.data = data};
    Budget *budget = &data->device->budget;
    if (!buffer_reserve(&problem->rows, budget, count, sizeof *rows, error) ||
        !buffer_zeros(&problem->f, budget, count, sizeof(double), error)) {
        cpu_release(problem);
        return NULL;
    }
    if (count > 0)
        memcpy(problem->rows.bytes, rows, count * sizeof *rows);
    return problem;
}

static void deactivate(AccelProblem *problem)
{
    const uint32_t *positions = problem->positions.bytes;
    const double *active_f = problem->active_f.bytes;
    double *f = problem->f.bytes;
#pragma omp parallel for num_threads(threads_for_picks(problem->data, problem->active.count))
    for (size_t a = 0; a < problem->active.count; a++)
        f[positions[a]] = active_f[a];
    problem->active.count = 0;
    problem->in_rounds = problem->square_expected = problem->followed = false;
}

static bool cpu_activate(AccelProblem *problem, const uint32_t *positions, size_t count,
                         AccelError *error)
{
    deactivate(problem);
    Budget *budget = &problem->data->device->budget;
    if (!buffer_reserve(&problem->positions, budget, count, sizeof(uint32_t), error) ||
        !buffer_reserve(&problem->active_f, budget, count, sizeof(double), error) ||
        !row_list_fill(&problem->active, problem->rows.bytes, positions, count, error))
        return false;
    const double *f = problem->f.bytes;
#pragma omp parallel for num_threads(threads_for_picks(problem->data, count))
    for (size_t a = 0; a < count; a++) {
        ((uint32_t *)problem->positions.bytes)[a] = positions[a];
        ((double *)problem->active_f.bytes)[a] = f[positions[a]];
    }
    return true;
}

static bool cpu_read(AccelProblem *problem, double *f, AccelError *error)
{
    (void)error;
    const double *active_f = problem->active_f.bytes;
#pragma omp parallel for num_threads(threads_for_rows(problem->data, problem->active.count))
    for (size_t a = 0; a < problem->active.count; a++)
        f[a] = active_f[a];
    return true;
}

static bool cpu_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                     size_t stride, AccelError *error)
{
    const CpuKernels *kernels = problem->data->kernels;
    for (size_t first = 0; first < count; first += MOST_FETCHED) {
        size_t some = smaller(MOST_FETCHED, count - first), length = problem->active.count;
        char *rows[MOST_FETCHED];
        for (size_t v = 0; v < some; v++)
            rows[v] = (char *)out + (first + v) * stride * kernels->word_bytes;
        if (!borrowed_rows(problem, vectors + first, some, rows, error))
            return false;
        if (kernels->widen) {
#pragma omp parallel for num_threads(threads_for(problem->data, (double)(some * length)))
            for (size_t v = 0; v < some; v++)
                kernels->widen(rows[v], length);
        }
    }
    return true;
}

static bool cpu_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                      size_t count, AccelError *error)
{
    return problem->data->apply(problem, vectors, coef, count, error);
}

static void cpu_borrow(AccelProblem *borrower, AccelProblem *lender)
{
    borrower->lender = lender;
    lender->in_rounds = true;
}

static void cpu_expect_square(AccelProblem *problem)
{
    problem->in_rounds = problem->square_expected = true;
}

__attribute__((visibility("default"))) const AccelPlugin accel_plugin = {
    .version = ACCEL_VERSION,
    .probe = cpu_probe,
    .open = cpu_open,
    .close = cpu_close,
    .load = data_load,
    .unload = data_unload,
    .problem = cpu_problem,
    .release = cpu_release,
    .activate = cpu_activate,
    .read = cpu_read,
    .rows = cpu_rows,
    .apply = cpu_apply,
    .borrow = cpu_borrow,
    .expect_square = cpu_expect_square,
    .share = square_share,
    .analytics = &CPU_ANALYTICS,
    .allow_error = small_changes_allow,
    .resident = &CPU_RESIDENT,
};
