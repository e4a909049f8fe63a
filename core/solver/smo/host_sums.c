/* Most of the wanted rows are support vectors too. In float32, one kernel value serves two
 * such rows, which halves the work. */
#include "core/solver/smo/host_sums.h"

#include "accel/sizes.h"
#include "core/base/memory.h"
#include "core/gram/exact.h"
#include "core/gram/gram_device.h"

enum {
    BAND = 384,  /* rows that are active at once */
    DEPTH = 768, /* vectors whose values against a band are held at once */
    /* No more than about 32 terms are summed in float32, as on a device. */
    SHARE = 32,
    LANES = 16,
};

/* The positions are listed in this order, so that the wanted ones lie together, and so do the
 * vectors. */
typedef enum {
    ONLY_WANTED,
    BOTH,
    ONLY_VECTOR,
    ROLES,
} Role;

typedef struct {
    Meter meter;
    AccelProblem *problem; /* in float32 */
    size_t start[ROLES + 1];
    /* By place in that list: */
    uint32_t *position;
    uint32_t *row;
    double *coef;
    double *f;
} Sums;

static void list_by_role(Sums *sums, const Dual *dual, const bool *wanted)
{
    size_t count = 0;
    for (Role role = 0; role < ROLES; role++) {
        for (size_t p = 0; p < dual->variables.rows; p++) {
            double coef = dual_coef(&dual->variables, p);
            if (wanted[p] != (role != ONLY_VECTOR) || (coef != 0) != (role != ONLY_WANTED))
                continue;
            sums->position[count] = p;
            sums->row[count] = dual->rows[p];
            sums->coef[count++] = coef;
        }
        sums->start[role + 1] = count;
    }
}

static bool activate(Sums *sums, size_t first, size_t count, Fault *fault)
{
    AccelError error;
    return sums->meter.plugin->activate(sums->problem, sums->position + first, count, &error) ||
           fault_from_accel(fault, &error);
}

/* Gives the rows of one role the sums over the vectors of the later roles. */
static bool sum_later_roles(Sums *sums, Role role, Fault *fault)
{
    size_t first = sums->start[role], end = sums->start[role + 1];
    if (first == end)
        return true;
    AccelError error;
    return activate(sums, first, end - first, fault) &&
           meter_apply(&sums->meter, sums->problem, end - first, sums->row + end, sums->coef + end,
                       sums->start[ROLES] - end, fault) &&
           (sums->meter.plugin->read(sums->problem, sums->f + first, &error) ||
            fault_from_accel(fault, &error));
}

/* values[v][r] is the kernel value of vector `first` + v and row `band` + r. Each share of the
 * vectors has sums of its own for the band, so that the threads do not change the result. */
static void add_both_ways(Sums *sums, float (*values)[BAND], size_t band, size_t rows, size_t first,
                          size_t vectors)
{
    float coef[BAND] = {0}, parts[DEPTH / SHARE][BAND] = {0};
    for (size_t r = 0; r < rows; r++)
        coef[r] = (float)sums->coef[band + r];
#pragma omp parallel for num_threads(sums->meter.host_threads)
    for (size_t share = 0; share < divide_up(vectors, SHARE); share++) {
        for (size_t v = share * SHARE; v < smaller((share + 1) * SHARE, vectors); v++) {
            float weight = (float)sums->coef[first + v], lanes[LANES] = {0};
            for (size_t r = 0; r < BAND; r += LANES) {
                for (size_t lane = 0; lane < LANES; lane++) {
                    parts[share][r + lane] += weight * values[v][r + lane];
                    lanes[lane] += coef[r + lane] * values[v][r + lane];
                }
            }
            for (size_t lane = 0; first + v >= band + rows && lane < LANES; lane++)
                sums->f[first + v] += lanes[lane];
        }
    }
    for (size_t share = 0; share < DEPTH / SHARE; share++)
        for (size_t r = 0; r < rows; r++)
            sums->f[band + r] += parts[share][r];
}

static bool sum_mutually(Sums *sums, Fault *fault)
{
    AUTO_FREE float *values = TRY_ZEROS(float, (size_t)DEPTH *BAND, fault);
    if (!values)
        return false;
    size_t end = sums->start[BOTH + 1];
    for (size_t band = sums->start[BOTH]; band < end; band += BAND) {
        size_t rows = smaller(BAND, end - band);
        if (!activate(sums, band, rows, fault))
            return false;
        for (size_t first = band; first < end; first += DEPTH) {
            size_t vectors = smaller(DEPTH, end - first);
            AccelError error;
            if (!sums->meter.plugin->rows(sums->problem, sums->row + first, vectors, values, BAND,
                                          &error))
                return fault_from_accel(fault, &error);
            add_both_ways(sums, (float(*)[BAND])values, band, rows, first, vectors);
            sums->meter.kernel_evaluations += rows * vectors;
            if (!meter_tick(&sums->meter, fault))
                return false;
        }
    }
    return true;
}

static bool sum_in_float32(Sums *sums, Gram *gram, const Dual *dual, Fault *fault)
{
    const Accel *host;
    AccelData *data = gram_data_on_host(gram, &host, fault);
    if (!data)
        return false;
    AccelError error;
    sums->problem = host->plugin->problem(data, dual->rows, dual->variables.rows, &error);
    if (!sums->problem)
        return fault_from_accel(fault, &error);
    meter_use(&sums->meter, gram, host, ACCEL_FLOAT32);
    bool summed = sum_later_roles(sums, ONLY_WANTED, fault) && sum_later_roles(sums, BOTH, fault) &&
                  sum_mutually(sums, fault);
    host->plugin->release(sums->problem);
    return summed;
}

static bool sum_in_float64(Sums *sums, const Gram *gram, Fault *fault)
{
    Meter *meter = &sums->meter;
    size_t first = sums->start[BOTH], vectors = sums->start[ROLES] - first,
           end = sums->start[ONLY_VECTOR];
    const Expansion expansion = {&gram->x, gram->norm, sums->row + first, sums->coef + first,
                                 .outputs = 1};
    size_t piece = (size_t)fmax(EXACT_ROWS, meter->piece / (double)(2 * vectors + 1));
    for (size_t i = 0; i < end; i += piece) {
        size_t count = smaller(piece, end - i);
        if (!exact_sums(&gram->kernel, &expansion, vectors, sums->row + i, count,
                        meter->host_threads, sums->f + i))
            return fault_no_memory(fault);
        meter->kernel_evaluations += count * vectors;
        if (!meter_tick(meter, fault))
            return false;
    }
    return true;
}

bool host_sums(Gram *gram, Meter *meter, const Dual *dual, AccelPrecision precision,
               const bool *wanted, double *f, Fault *fault)
{
    size_t rows = dual->variables.rows;
    AUTO_FREE uint32_t *numbers = TRY_ARRAY(uint32_t, 2 * rows, fault);
    AUTO_FREE double *reals = TRY_ZEROS(double, 2 * rows, fault);
    if (!numbers || !reals)
        return false;
    Sums sums = {*meter, .position = numbers, .row = numbers + rows, .coef = reals,
                 .f = reals + rows};
    list_by_role(&sums, dual, wanted);
    bool summed = precision == ACCEL_FLOAT32 ? sum_in_float32(&sums, gram, dual, fault)
                                             : sum_in_float64(&sums, gram, fault);
    meter->kernel_evaluations = sums.meter.kernel_evaluations;
    for (size_t i = 0; i < sums.start[ONLY_VECTOR]; i++)
        f[sums.position[i]] = sums.f[i];
    return summed;
}
