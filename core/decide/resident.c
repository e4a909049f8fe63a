#include "core/decide/resident.h"

#include <math.h>

#include "accel/resident.h"
#include "core/base/memory.h"
#include "core/gram/duplicates.h"
#include "core/gram/exact.h"
#include "core/gram/gram_device.h"

enum {
    /* A tile holds zeros too. Vectors whose tiles would take more for each entry do not stay. */
    MOST_ENTRY_BYTES = 48,
    VECTOR_BYTES = 64,
    COLUMN_BYTES = 24,
    ROW_BYTES = 56,
    FIXED_BYTES = 1 << 20,
    THREAD_BYTES = 4 << 20,
};

/* With more doubt, or more rows in doubt, another way is quicker. */
static const double MOST_DOUBT = 0.25, MOST_DOUBTFUL_SHARE = 0.25;
/* The doubt holds for a row whose squared norm is at most so many times the vectors' largest. */
static const double NORM_LEEWAY = 1.1;
/* In multiply-adds of float64. */
static const double ENTRY_WORK = 0.25, CURVE_WORK = 3;

struct Resident {
    const AccelResident *device;
    AccelVectors *vectors;
    double rho;
    double doubt;
    double largest_norm; /* of a row for which the doubt holds */
};

/* A few words for each column must be cheap. */
bool resident_suits(const DecisionFunctions *functions, size_t entries)
{
    return functions->classes == 2 && functions->vectors.rows >= EXACT_ROWS &&
           functions->vectors.columns <= entries;
}

size_t resident_memory(const DecisionFunctions *functions, size_t entries)
{
    const AccelMatrix *x = &functions->vectors;
    return smaller(2 * sizeof(float) * x->rows * x->columns, MOST_ENTRY_BYTES * entries) +
           VECTOR_BYTES * x->rows + COLUMN_BYTES * x->columns + FIXED_BYTES;
}

double resident_row_work(const DecisionFunctions *functions, size_t entries)
{
    return ENTRY_WORK * (double)entries + CURVE_WORK * (double)functions->vectors.rows;
}

size_t resident_run_memory(size_t rows, size_t width)
{
    return rows * (ROW_BYTES + width * MATRIX_ENTRY_BYTES) + THREAD_BYTES;
}

/* Equal rows are summed once. A row that is too long gets NaN, as does one that the device could
 * not take. */
static bool sum_rows(const Resident *resident, const Accel *accel, const AccelMatrix *z,
                     double *sums)
{
    AUTO_FREE double *norm = NEW_ARRAY(double, z->rows);
    AUTO_FREE uint32_t *rows = NEW_ARRAY(uint32_t, z->rows);
    if (!norm || !rows)
        return false;
#pragma omp parallel for num_threads(accel->host_threads)
    for (size_t r = 0; r < z->rows; r++)
        norm[r] = row_norm(z, r);
    AUTO_FREE uint32_t *first_copy = find_first_copies(z, norm, accel->host_threads, &(Fault){0});
    if (!first_copy)
        return false;

    size_t count = 0;
    for (size_t r = 0; r < z->rows; r++) {
        sums[r] = NAN;
        rows[count] = r;
        count += first_copy[r] == r && norm[r] <= resident->largest_norm;
    }
    if (!resident->device->sum(accel->device, resident->vectors, z, rows, count, sums,
                               &(AccelError){0}))
        return false;
    for (size_t r = 0; r < z->rows; r++)
        sums[r] = sums[first_copy[r]];
    return true;
}

/* A sample of every batch would cost a small one dearly, so some vectors stand in for its rows. */
static bool doubt_holds(const Resident *resident, const Accel *accel, const AccelMatrix *x,
                        const Evaluator *evaluator)
{
    const AccelMatrix z = matrix_slice(x, (x->rows - EXACT_ROWS) / 2, EXACT_ROWS);
    double sums[EXACT_ROWS], values[EXACT_ROWS];
    bool holds = sum_rows(resident, accel, &z, sums) &&
                 evaluator_run(evaluator, 1, &z, NULL, EXACT_ROWS, values, &(Fault){0});
    for (size_t r = 0; holds && r < EXACT_ROWS; r++)
        holds = screening_expects(resident->doubt, sums[r] - resident->rho - values[r]);
    return holds;
}

/* Gives the coefficients of equal vectors to the first of them. For free(). */
static double *merge_copies(Gram *gram, const double *coef)
{
    const uint32_t *first_copy = gram_first_copies(gram, &(Fault){0});
    double *merged = first_copy ? NEW_ARRAY(double, gram->x.rows) : NULL;
    for (size_t v = 0; merged && v < gram->x.rows; v++)
        merged[first_copy[v]] += coef[v];
    return merged;
}

static void keep_vectors(Resident *resident, Gram *gram, DecisionFunctions functions)
{
    AUTO_FREE double *coef = merge_copies(gram, functions.coef);
    if (!coef)
        return;
    functions.coef = coef;
    resident->doubt = screening_doubt(gram, &functions);
    resident->largest_norm = NORM_LEEWAY * gram->largest_norm;
    if (resident->doubt < MOST_DOUBT)
        resident->vectors =
            resident->device->keep(gram->accel->device, &functions.vectors, &functions.kernel, coef,
                                   resident_memory(&functions, gram->nonzeros), &(AccelError){0});
}

Resident *resident_new(Accel *accel, const DecisionFunctions *functions, const Evaluator *evaluator)
{
    Resident *resident = NEW_ARRAY(Resident, 1);
    if (!resident)
        return NULL;
    *resident = (Resident){accel->plugin->resident, .rho = functions->rho[0]};
    Gram *gram =
        gram_new(accel, &functions->vectors, &functions->kernel, PRECISION_AUTO, &(Fault){0});
    /* Columns that need shifting would need it in every batch too. */
    if (gram && !gram->shifted_values)
        keep_vectors(resident, gram, *functions);
    gram_free(gram);
    if (resident->vectors && doubt_holds(resident, accel, &functions->vectors, evaluator))
        return resident;
    resident_free(resident);
    return NULL;
}

void resident_free(Resident *resident)
{
    if (resident && resident->vectors)
        resident->device->release(resident->vectors);
    free(resident);
}

bool resident_screen(Screening *screening, const Resident *resident, const Accel *accel,
                     const AccelMatrix *z, double *values)
{
    *screening = (Screening){.doubt = resident->doubt, .may_pass = true};
    return sum_rows(resident, accel, z, values) &&
           screening_list(screening, z->rows, resident->rho, 0, values) &&
           (double)screening->count <= MOST_DOUBTFUL_SHARE * (double)z->rows;
}
