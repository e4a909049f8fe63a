#include "core/decide/screen.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/decide/joined.h"
#include "core/gram/exact.h"
#include "core/gram/gram_device.h"

/* `doubt` is so many times the error expected if every kernel value were as wrong as can be.
 * The errors that are then seen must stay below that expectation. */
static const double SAFETY = 16;
enum {
    LEAST_SAMPLE = 20
};

static bool sum_on_device(Gram *gram, const Joined *joined, const DecisionFunctions *functions,
                          double *values)
{
    const AccelPlugin *plugin = gram->accel->plugin;
    size_t vectors = functions->vectors.rows, rows = joined->x.rows - vectors;
    AccelError error;
    AccelData *data = gram_data(gram, ACCEL_FLOAT32, &(Fault){0});
    AccelProblem *problem =
        data ? plugin->problem(data, joined->numbers + vectors, rows, &error) : NULL;
    if (!problem)
        return false;
    bool summed = plugin->activate(problem, joined->numbers, rows, &error) &&
                  plugin->apply(problem, joined->numbers, functions->coef, vectors, &error) &&
                  plugin->read(problem, values, &error);
    plugin->release(problem);
    return summed;
}

static bool is_doubtful(const Screening *screening, double value)
{
    return !isfinite(value) || fabs(value) <= screening->doubt;
}

bool screening_list(Screening *screening, size_t rows, double rho, size_t least_sample,
                    double *values)
{
    screening->doubtful = NEW_ARRAY(uint32_t, rows);
    screening->claimed = NEW_ARRAY(double, rows);
    if (!screening->doubtful || !screening->claimed)
        return false;
    size_t doubtful = 0;
    for (size_t r = 0; r < rows; r++) {
        values[r] -= rho;
        doubtful += is_doubtful(screening, values[r]);
    }
    /* The host takes rows a panel at a time, so the sample fills the last one. */
    size_t sample = divide_up(doubtful + least_sample, EXACT_ROWS) * EXACT_ROWS - doubtful;
    size_t stride = least_sample ? rows / sample + 1 : 0;
    for (size_t r = 0; r < rows; r++) {
        bool sampled = stride && r % stride == 0;
        if (sampled || is_doubtful(screening, values[r])) {
            screening->doubtful[screening->count] = r;
            screening->claimed[screening->count++] = values[r];
        }
    }
    return true;
}

/* A row that moves onto a lattice changes all of its terms together. So that error goes by the
 * function's steepness, whose square is about the coefficients' total size. */
static double lattice_doubt(const Gram *gram, const DecisionFunctions *functions)
{
    double total = sum_of_sizes(functions->coef, functions->vectors.rows);
    return 2 * ACCEL_LATTICE_SLACK * sqrt(total * gram->sensitivity * gram->largest_value);
}

double screening_doubt(const Gram *gram, const DecisionFunctions *functions)
{
    if (!gram_suits_float32(gram))
        return INFINITY;
    double squares = functions->rho[0] * functions->rho[0] +
                     dense_norm(functions->coef, functions->vectors.rows);
    return SAFETY * gram_term_rounding(gram) * sqrt(squares) + lattice_doubt(gram, functions);
}

bool screening_expects(double doubt, double error)
{
    return fabs(error) * SAFETY <= doubt;
}

bool screen_rows(Screening *screening, Accel *accel, const DecisionFunctions *functions,
                 const AccelMatrix *z, double *values)
{
    Joined joined;
    Gram *gram = joined_init(&joined, &functions->vectors, z, accel->host_threads)
                     ? gram_new(accel, &joined.x, &functions->kernel, PRECISION_AUTO, &(Fault){0})
                     : NULL;
    bool screened = false;
    if (gram) {
        screening->doubt = screening_doubt(gram, functions);
        /* The margins lie at -1 and 1: any more doubt would send most rows back to the host. */
        screened = screening->doubt < 1 && sum_on_device(gram, &joined, functions, values) &&
                   screening_list(screening, z->rows, functions->rho[0], LEAST_SAMPLE, values);
    }
    gram_free(gram);
    joined_clear(&joined);
    return screened;
}

bool screening_held(const Screening *screening, const double *values)
{
    for (size_t i = 0; i < screening->count; i++) {
        double claimed = screening->claimed[i];
        if (!(isnan(claimed) && screening->may_pass) &&
            !screening_expects(screening->doubt, values[screening->doubtful[i]] - claimed))
            return false;
    }
    return true;
}

void screening_clear(Screening *screening)
{
    free(screening->doubtful);
    free(screening->claimed);
}

/* The entries are held joined, then perhaps shifted or renumbered, and then packed. */
size_t screening_memory(size_t rows, size_t entries)
{
    return rows * 8 * sizeof(double) + entries * 3 * MATRIX_ENTRY_BYTES;
}
