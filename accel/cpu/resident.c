/* The roles are the reverse of a fit's. The vectors lie in tiles and postings, which are made once,
 * and the rows of a batch are guests that pass through as panels. */
#include "accel/resident.h"

#include <stdalign.h>
#include <stdlib.h>

#include "accel/cpu/pack_flags.h"
#include "accel/cpu/scan.h"
#include "accel/host_memory.h"

enum {
    MOST_GUESTS = 128,      /* in one pass over the tiles */
    STORED_BYTES = 2 << 20, /* for their kernel values, where postings need those stored */
};

struct AccelVectors {
    AccelDevice device; /* for its budget */
    AccelData *data;
    RowList list;
    double gamma;   /* for RBF, and otherwise 0 */
    Buffer weights; /* float, in whole lines */
    Buffer known;   /* bool, by column: whether any vector has a value there */
};

/* One thread's memory. */
typedef struct {
    const AccelVectors *vectors;
    AccelDevice device;
    AccelData data; /* the vectors' layout, over the guests' rows */
    RowList list;   /* the vectors' tiles and postings, with panels of its own */
    Buffer column, value, stored;

    uint64_t start[MOST_GUESTS + 1];
    double factor[MOST_GUESTS]; /* of a row's sum */
    uint32_t suited[MOST_GUESTS];
    size_t suited_count;
} Guests;

static void resident_release(AccelVectors *vectors)
{
    row_list_clear(&vectors->list);
    buffer_release(&vectors->weights);
    buffer_release(&vectors->known);
    if (vectors->data)
        data_unload(vectors->data);
    free(vectors);
}

static bool list_vectors(AccelVectors *vectors, const double *coef, AccelError *error)
{
    const AccelMatrix *x = &vectors->data->x;
    RowList *list = &vectors->list;
    list->data = vectors->data;
    if (!row_list_fill(list, NULL, NULL, x->rows, error) ||
        !buffer_zeros(&vectors->known, &vectors->device.budget, x->columns, sizeof(bool), error))
        return false;
    list->count = 0;
    for (size_t v = 0; v < x->rows; v++) {
        ((uint32_t *)list->rows.bytes)[list->count] = v;
        list->count += coef[v] != 0;
        for (RowEntry entry = row_entries(x, v); next_entry(&entry);)
            ((bool *)vectors->known.bytes)[entry.column] = true;
    }
    return list->count > 0 || accel_fail(error, ACCEL_UNSUPPORTED, "every coefficient is zero");
}

/* The engines make their tiles and postings on first use. The weights' room takes the values. */
static bool pack_vectors(AccelVectors *vectors, const double *coef, AccelError *error)
{
    AccelData *data = vectors->data;
    RowList *list = &vectors->list;
    if (!buffer_zeros(&vectors->weights, &vectors->device.budget, list_lines(list), LINE_BYTES,
                      error) ||
        !data->rows(list, list->rows.bytes, 1, &(char *){vectors->weights.bytes}, error))
        return false;
    for (size_t a = 0; a < list->count; a++)
        ((float *)vectors->weights.bytes)[a] = (float)coef[((uint32_t *)list->rows.bytes)[a]];
    buffer_release(&data->encoded);
    buffer_release(&list->panels);
    if (data->shape.measure == MEASURE_FLAGS)
        data->shape.panel_bytes = flag_panel_bytes(LARGEST_INTEGER);
    return true;
}

static AccelVectors *resident_keep(const AccelDevice *device, const AccelMatrix *x,
                                   const AccelKernel *kernel, const double *coef, size_t most_bytes,
                                   AccelError *error)
{
    AccelVectors *vectors = host_new(1, sizeof *vectors, error);
    if (!vectors)
        return NULL;
    *vectors = (AccelVectors){{device->threads, device->isa, .budget.limit = most_bytes},
                              .gamma = kernel->type == ACCEL_RBF ? kernel->gamma : 0};
    vectors->data = data_load(&vectors->device, x, kernel, ACCEL_FLOAT32, error);
    if (vectors->data && list_vectors(vectors, coef, error) && pack_vectors(vectors, coef, error))
        return vectors;
    resident_release(vectors);
    return NULL;
}

/* The copies share the vectors' buffers. pack_vectors() has filled every tile, so those are only
 * read, and it has released the panels, so each thread allocates its own. */
static void guests_init(Guests *guests, const AccelVectors *vectors)
{
    *guests = (Guests){vectors,
                       {1, vectors->device.isa, .budget.limit = UINT64_MAX},
                       *vectors->data,
                       .list = vectors->list};
    guests->data.device = &guests->device;
    guests->list.data = &guests->data;
}

static void guests_clear(Guests *guests)
{
    Buffer *buffers[] = {&guests->list.panels, &guests->column, &guests->value, &guests->stored};
    for (size_t b = 0; b < sizeof buffers / sizeof *buffers; b++)
        buffer_release(buffers[b]);
}

/* A panel multiplies wherever any of its rows has a value, so rows with the same columns go side by
 * side. They are sorted by counting, on a hash of those. */
static void seat_guests(Guests *guests, const uint8_t *pattern, size_t count)
{
    uint16_t place[UINT8_MAX + 2] = {0};
    bool suits[MOST_GUESTS];
    for (size_t r = 0; r < count; r++) {
        suits[r] = row_suits_layout(&guests->data, r);
        place[pattern[r] + 1] += suits[r];
    }
    for (size_t p = 0; p <= UINT8_MAX; p++)
        place[p + 1] += place[p];
    guests->suited_count = place[UINT8_MAX + 1];
    for (size_t r = 0; r < count; r++)
        if (suits[r])
            guests->suited[place[pattern[r]]++] = r;
}

/* The layout has no place for a column that no vector has. A value there adds to no product, and
 * for RBF it scales all of the row's kernel values alike. */
static bool admit(Guests *guests, const AccelMatrix *z, const uint32_t *rows, size_t count,
                  AccelError *error)
{
    size_t entries = 0;
    for (size_t r = 0; r < count; r++)
        entries += row_length(z, rows[r]);
    Budget *budget = &guests->device.budget;
    if (!buffer_reserve(&guests->column, budget, entries, sizeof(uint32_t), error) ||
        !buffer_reserve(&guests->value, budget, entries, sizeof(double), error))
        return false;
    uint32_t *column = guests->column.bytes;
    double *value = guests->value.bytes;
    const bool *known = guests->vectors->known.bytes;
    const size_t columns = guests->data.x.columns;
    guests->data.x = (AccelMatrix){count, columns, guests->start, column, .value = value};
    uint8_t pattern[MOST_GUESTS];
    for (uint64_t r = 0, at = 0; r < count; r++) {
        double outside = 0;
        uint8_t hash = 0;
        for (RowEntry entry = row_entries(z, rows[r]); next_entry(&entry);) {
            column[at] = entry.column;
            value[at] = entry.value;
            hash = 33 * hash + entry.column;
            if (entry.column < columns && known[entry.column])
                at++;
            else
                outside += entry.value * entry.value;
        }
        guests->start[r + 1] = at;
        guests->factor[r] = exp(-guests->vectors->gamma * outside);
        pattern[r] = hash;
    }
    seat_guests(guests, pattern, count);
    return true;
}

/* Postings cannot sum kernel values without storing them. */
static bool weigh_stored(Guests *guests, LaneSums *sums, AccelError *error)
{
    const Buffer *weights = &guests->vectors->weights;
    size_t count = guests->suited_count;
    if (guests->stored.size < count * weights->size &&
        !buffer_zeros(&guests->stored, &guests->device.budget, count, weights->size, error))
        return false;
    char *rows[MOST_GUESTS];
    for (size_t s = 0; s < count; s++)
        rows[s] = (char *)guests->stored.bytes + s * weights->size;
    if (!guests->data.rows(&guests->list, guests->suited, count, rows, error))
        return false;
    const Curve unchanged = {ACCEL_LINEAR, .scale = 1};
    for (size_t s = 0; s < count; s++)
        for (size_t at = 0; at < weights->size; at += LINE_BYTES)
            guests->data.kernels->weigh_lines(&unchanged, rows[s] + at, (char *)weights->bytes + at,
                                              1, &sums[s]);
    return true;
}

static bool sum_guests(Guests *guests, const AccelMatrix *z, const uint32_t *rows, size_t count,
                       double *sums, AccelError *error)
{
    alignas(64) LaneSums lanes[MOST_GUESTS] = {0}; /* by suited row */
    if (!admit(guests, z, rows, count, error) ||
        !(guests->data.rare ? weigh_stored(guests, lanes, error)
                            : tiles_weigh(&guests->list, guests->suited, guests->suited_count,
                                          guests->vectors->weights.bytes, lanes, error)))
        return false;
    for (size_t r = 0; r < count; r++)
        sums[rows[r]] = NAN;
    for (size_t s = 0; s < guests->suited_count; s++) {
        double sum = 0;
        for (size_t lane = 0; lane < MOST_LANES; lane++)
            sum += lanes[s].of[lane];
        sums[rows[guests->suited[s]]] = guests->factor[guests->suited[s]] * sum;
    }
    return true;
}

static bool resident_sum(const AccelDevice *device, const AccelVectors *vectors,
                         const AccelMatrix *z, const uint32_t *rows, size_t count, double *sums,
                         AccelError *error)
{
    size_t fitting = vectors->data->rare ? STORED_BYTES / vectors->weights.size : MOST_GUESTS;
    size_t most = clamp(smaller(fitting, divide_up(count, device->threads)), GROUP, MOST_GUESTS);
    bool summed = true;
#pragma omp parallel num_threads(device->threads) reduction(&& : summed)
    {
        Guests guests;
        guests_init(&guests, vectors);
#pragma omp for schedule(dynamic) nowait
        for (size_t first = 0; first < count; first += most)
            summed = summed && sum_guests(&guests, z, rows + first, smaller(most, count - first),
                                          sums, &(AccelError){0});
        guests_clear(&guests);
    }
    return summed || accel_fail(error, ACCEL_TOO_LARGE, "there is no memory for the rows");
}

const AccelResident CPU_RESIDENT = {resident_keep, resident_release, resident_sum};
