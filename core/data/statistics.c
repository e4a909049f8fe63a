#include "core/data/statistics.h"

#include "core/base/compare.h"
#include "core/data/date_encoding.h"
#include "core/data/dense_moments.h"
#include "core/data/hash.h"
#include "core/data/table.h"

/* A matrix with more columns than this in use is measured on a sample of them. */
#define MOST_COLUMNS (1 << 16)
#define HASH_BITS 17
#define DENSE_CELLS (1 << 18) /* about so many are visited together */
#define SHARED_CELLS (1 << 22)

/* The moments of each column. A table's categories are flags, in slots after its columns. A wide
 * matrix's slots are a hash table. */
typedef struct {
    const Dataset *dataset;
    Statistics *statistics;
    size_t count;
    Moments *slots;
    size_t *first_flag; /* by column of a table: the slot of its first category, or 0 */
    uint32_t *key;      /* by slot of a wide matrix: its column plus 1, or 0 */
    size_t keys;
    uint32_t stride; /* a wide matrix has one column measured in so many: a power of 2 */
    Moments cells;   /* all of a weighted matrix, as one column */
    Moments label;
} Columns;

typedef void Pass(Moments *moments, double value, double share);

static void columns_clear(Columns *columns)
{
    g_free(columns->slots);
    g_free(columns->first_flag);
    g_free(columns->key);
}

static Columns columns_new(const Dataset *dataset, Statistics *statistics, uint32_t stride)
{
    const Table *table = dataset->table;
    Columns columns = {dataset, statistics, dataset->x.columns, .stride = stride};
    if (table) {
        columns.first_flag = g_new0(size_t, dataset->x.columns);
        for (size_t f = 0; f < table->count; f++) {
            size_t categories = table->features[f].category_count;
            columns.first_flag[f + 1] = categories ? columns.count : 0;
            columns.count += categories ? categories + 1 : 0;
        }
    } else if (dataset->x.columns > MOST_COLUMNS) {
        columns.count = 1 << HASH_BITS;
        columns.key = g_new0(uint32_t, columns.count);
    }
    columns.slots = g_new0(Moments, columns.count);
    return columns;
}

/* NULL for a column that is not in the sample, or that comes once the table is full. */
static Moments *hashed_slot(Columns *columns, uint32_t column)
{
    uint64_t hash = column * UINT64_C(0x9E3779B97F4A7C15);
    if (((hash >> 24) & (columns->stride - 1)) || columns->keys > MOST_COLUMNS)
        return NULL;
    size_t at = hash >> (64 - HASH_BITS);
    while (columns->key[at] && columns->key[at] != column + 1)
        at = (at + 1) % columns->count;
    columns->keys += !columns->key[at];
    columns->key[at] = column + 1;
    return &columns->slots[at];
}

/* Dates and texts are measured once they are encoded. */
static bool is_measured_apart(const Dataset *dataset, size_t column)
{
    return dataset->table && dataset->table->features[column - 1].kind >= FEATURE_DATE;
}

static inline void visit_cell(Columns *columns, Pass *pass, uint32_t column, double value,
                              double share)
{
    size_t first_flag = columns->first_flag ? columns->first_flag[column] : 0;
    Moments *slot = columns->key ? hashed_slot(columns, column) : &columns->slots[column];
    if (first_flag)
        pass(&columns->slots[first_flag + (isnan(value) ? 0 : (size_t)value)], 1, share);
    else if (slot && !is_measured_apart(columns->dataset, column))
        pass(slot, value, share);
}

/* A pass over some columns of all the rows. */
typedef struct {
    const Columns *columns;
    DensePass *pass;
    size_t skipped_first, skipped_last;
} DenseVisit;

static void *visit_columns(void *pointer)
{
    const DenseVisit *visit = pointer;
    const Dataset *dataset = visit->columns->dataset;
    const AccelMatrix *x = &dataset->x;
    for (size_t first = 0, count; first < x->rows; first += count) {
        count = MIN(8 + DENSE_CELLS / (x->columns + 1), x->rows - first);
        visit->pass(visit->columns->slots,
                    &(WeightedRows){matrix_slice(x, first, count), NULL, count,
                                    dataset->weight ? dataset->weight + first : NULL,
                                    visit->columns->statistics->weight, visit->skipped_first,
                                    visit->skipped_last});
        dataset_release_pages(dataset);
    }
    return NULL;
}

/* An upload waits for this, so a large file's columns are shared with a second thread. */
static void visit_dense(const Columns *columns, DensePass *pass)
{
    const Dataset *dataset = columns->dataset;
    size_t width = dense_width(&dataset->x);
    DenseVisit left = {columns, pass, .skipped_first = 0}, right = {columns, pass, width / 2, 0};
    GThread *helper = dataset->mapping && matrix_length(&dataset->x) > SHARED_CELLS
                          ? g_thread_try_new("moments", visit_columns, &right, NULL)
                          : NULL;
    left.skipped_last = helper ? width - right.skipped_first : 0;
    visit_columns(&left);
    if (helper)
        g_thread_join(helper);
}

static inline void visit_rows(Columns *columns, Pass *pass, DensePass *dense_pass)
{
    const Dataset *dataset = columns->dataset;
    const AccelMatrix *x = &dataset->x;
    bool dense = matrix_is_dense(x) && !dataset->table && !columns->key;
    if (dense)
        visit_dense(columns, dense_pass);
    for (size_t row = 0; row < x->rows && columns->keys <= MOST_COLUMNS; row++) {
        dataset_pass_row(dataset, row);
        if (row_weight(dataset, row) == 0)
            continue;
        double share = row_weight(dataset, row) / columns->statistics->weight;
        if (dataset->y)
            pass(&columns->label, dataset->y[row], share);
        for (RowEntry entry = row_entries(x, row); !dense && next_entry(&entry);)
            visit_cell(columns, pass, entry.column, entry.value, share);
        for (RowEntry entry = row_entries(x, row); dataset->weight && next_entry(&entry);)
            pass(&columns->cells, entry.value, share / (double)dataset->features);
    }
}

static Columns measure_columns(const Dataset *dataset, Statistics *statistics)
{
    Columns columns = columns_new(dataset, statistics, 1);
    for (visit_rows(&columns, moments_add, dense_moments_add); columns.keys > MOST_COLUMNS;
         visit_rows(&columns, moments_add, dense_moments_add)) {
        columns_clear(&columns);
        columns = columns_new(dataset, statistics, 4 * columns.stride);
    }
    for (size_t s = 0; s < columns.count; s++)
        if (columns.slots[s].entries)
            moments_add_zeros(&columns.slots[s], statistics->rows);
    moments_add_zeros(&columns.cells, statistics->rows * dataset->features);
    moments_add_zeros(&columns.label, statistics->rows);
    visit_rows(&columns, moments_add_spread, dense_moments_add_spread);
    return columns;
}

/* A column's mean and standard deviation once it is scaled. */
typedef struct {
    double mean;
    double deviation;
} Level;

typedef Level Scaling(const Moments *moments);

static Level as_it_is(const Moments *moments)
{
    return (Level){moments->mean, moments_deviation(moments)};
}

static Level standardised(const Moments *moments)
{
    return (Level){0, moments->spread > 0};
}

static Level from_0_to_1(const Moments *moments)
{
    double range = moments_range(moments);
    return (Level){range > 0 ? (moments->mean - moments->least) / range : 0, sqrt(moments->spread)};
}

static Level level_of(const Columns *columns, size_t slot, Scaling *scaling)
{
    bool flag = columns->first_flag && slot >= columns->dataset->x.columns;
    return (flag ? as_it_is : scaling)(&columns->slots[slot]);
}

static double variance_of_cells(const Columns *columns, Scaling *scaling)
{
    double width = (double)columns->statistics->width, share = columns->stride / width;
    double mean = 0, variance = 0, measured = 0;
    for (size_t s = 0; s < columns->count; s++)
        if (columns->slots[s].entries)
            mean += share * level_of(columns, s, scaling).mean;
    for (size_t s = 0; s < columns->count; s++) {
        if (!columns->slots[s].entries)
            continue;
        Level level = level_of(columns, s, scaling);
        variance += share * (pow(level.deviation, 2) + pow(level.mean - mean, 2));
        measured += columns->stride;
    }
    return measured < width ? variance + (1 - measured / width) * mean * mean : variance;
}

static void summarise_cells(const Columns *columns, Statistics *statistics)
{
    const Dataset *dataset = columns->dataset;
    for (size_t s = 0; dataset->table && s < columns->count; s++)
        statistics->width += columns->slots[s].entries > 0;
    statistics->width = MAX(dataset->table ? statistics->width : dataset->features, 1);
    statistics->standard_variance = variance_of_cells(columns, standardised);
    statistics->minmax_variance = variance_of_cells(columns, from_0_to_1);
    /* Unscaled columns differ too much for a sample of them to stand for all. */
    if (dataset->table)
        statistics->plain_variance = variance_of_cells(columns, as_it_is);
    else if (dataset->weight)
        statistics->plain_variance = pow(moments_deviation(&columns->cells), 2);
    else
        statistics->plain_variance = dataset->variance;
}

static void append_ranges(const Columns *columns, Statistics *statistics, GByteArray *bytes)
{
    const Dataset *dataset = columns->dataset;
    for (size_t c = dataset->base; !columns->key && c < dataset->x.columns; c++) {
        const Moments *moments = &columns->slots[c];
        if (dataset->table ? columns->first_flag[c] || is_measured_apart(dataset, c)
                           : 2 * moments->entries < statistics->rows)
            continue;
        ColumnRange range = {c, moments->least, moments->greatest, moments->mean};
        g_byte_array_append(bytes, (const uint8_t *)&range, sizeof range);
        statistics->range_count++;
    }
}

static int by_label(const void *a, const void *b)
{
    return COMPARE((*(ClassTally *const *)a)->label, (*(ClassTally *const *)b)->label);
}

static void tally_rows(const Dataset *dataset, Statistics *statistics, ClassTally *tallies)
{
    size_t classes = dataset->class_count;
    g_autofree ClassTally **sorted = g_new(ClassTally *, classes + 1);
    for (size_t c = 0; c < classes; c++) {
        tallies[c] = (ClassTally){.label = dataset->classes[c].label};
        sorted[c] = &tallies[c];
    }
    qsort(sorted, classes, sizeof(ClassTally *), by_label);

    for (size_t row = 0; row < dataset->x.rows; row++) {
        dataset_pass_row(dataset, row);
        double weight = row_weight(dataset, row);
        statistics->rows += weight > 0;
        statistics->weight += weight;
        if (!classes || weight == 0)
            continue;
        const ClassTally *wanted = &(ClassTally){.label = dataset->y[row]};
        ClassTally *tally =
            *(ClassTally **)bsearch(&wanted, sorted, classes, sizeof(ClassTally *), by_label);
        if (!tally->rows++)
            tally->first_row = row;
        tally->weight += weight;
    }
}

/* Drops the labels that lie far from the mean, a few times over, since the farthest hide the rest.
 * Distances are in units of the deviation so far, so that their squares cannot overflow. */
static double trimmed_deviation(const Dataset *dataset, Moments all)
{
    static const double OUTLIER_DEVIATIONS = 6;
    double mean = all.mean, deviation = moments_deviation(&all);
    bool has_outliers =
        fmax(all.greatest - mean, mean - all.least) > OUTLIER_DEVIATIONS * deviation;
    for (int round = 0; has_outliers && dataset->labels == LABELS_NUMBER && round < 3; round++) {
        double weight = 0, sum = 0, squares = 0;
        for (size_t row = 0; row < dataset->x.rows; row++) {
            dataset_pass_row(dataset, row);
            double distance = (dataset->y[row] - mean) / deviation;
            double share = fabs(distance) <= OUTLIER_DEVIATIONS ? row_weight(dataset, row) : 0;
            weight += share;
            sum += share * distance;
            squares += share * distance * distance;
        }
        double variance = squares / weight - pow(sum / weight, 2);
        if (!(variance > 1e-9 * squares / weight))
            break; /* only one value is left, so the outliers are the signal */
        mean += sum / weight * deviation;
        deviation *= sqrt(variance);
    }
    return deviation;
}

static void measure_logarithms(const Dataset *dataset, Statistics *statistics)
{
    double total = 0, mean = 0, squares = 0;
    for (size_t row = 0; dataset->labels == LABELS_NUMBER && row < dataset->x.rows; row++) {
        dataset_pass_row(dataset, row);
        double weight = row_weight(dataset, row);
        if (weight == 0)
            continue;
        if (dataset->y[row] <= 0) {
            statistics->row_without_log = row + 1;
            statistics->label_without_log = dataset->y[row];
            return;
        }
        double value = log(dataset->y[row]), step = value - mean;
        total += weight;
        mean += weight / total * step;
        squares += weight * step * (value - mean);
    }
    statistics->log_deviation = total > 0 ? sqrt(squares / total) : 0;
}

static guint hash_of_bits(const void *value)
{
    return hash_bytes(value, sizeof(uint64_t));
}

static gboolean have_equal_bits(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t)) == 0;
}

/* Of the groups or the times. Equal times have equal bits, since none is NaN or -0. */
static uint64_t count_distinct(const Dataset *dataset, const void *values)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_of_bits, have_equal_bits);
    for (size_t row = 0; values && row < dataset->x.rows; row++) {
        dataset_pass_row(dataset, row);
        if (row_weight(dataset, row) > 0 && g_hash_table_size(seen) < MOST_DISTINCT)
            g_hash_table_add(seen, (uint64_t *)values + row);
    }
    return g_hash_table_size(seen);
}

/* For columns that no scale changes, and whose variances add up to this. */
static void add_variance(Statistics *statistics, double sum)
{
    double variance = sum / (double)statistics->width;
    statistics->plain_variance += variance;
    statistics->standard_variance += variance;
    statistics->minmax_variance += variance;
}

static void add_dates(const Dataset *dataset, Statistics *statistics)
{
    DateRows rows = {dataset, NULL, dataset->x.rows, .follows_label = true};
    for (size_t f = 0; dataset->table && f < dataset->table->count; f++)
        if (dataset->table->features[f].kind == FEATURE_DATE)
            add_variance(statistics, date_encoding_fit(&rows, f).variance);
}

/* Two texts have few terms in common, so a text adds about its squared length to the variances. */
static void append_texts(const TextStatistics *texts, size_t count, Statistics *statistics,
                         GByteArray *bytes)
{
    for (size_t t = 0; t < count; t++) {
        add_variance(statistics, pow(texts[t].length, 2));
        g_byte_array_append(bytes, (const uint8_t *)&texts[t], sizeof *texts);
    }
}

GBytes *statistics_gather(const Dataset *dataset, Fault *fault)
{
    size_t text_count = table_texts(dataset->table);
    g_autofree TextStatistics *texts = g_new0(TextStatistics, text_count + 1);
    if (text_count && !text_statistics_gather(dataset, texts, fault))
        return NULL;
    Statistics statistics = {.leaks = leaks_find(dataset),
                             .groups = count_distinct(dataset, dataset->group),
                             .times = count_distinct(dataset, dataset->time)};
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_set_size(bytes, sizeof statistics + dataset->class_count * sizeof(ClassTally));
    tally_rows(dataset, &statistics, (ClassTally *)(bytes->data + sizeof statistics));

    Columns columns = measure_columns(dataset, &statistics);
    statistics.label_deviation = moments_deviation(&columns.label);
    statistics.trimmed_deviation = trimmed_deviation(dataset, columns.label);
    measure_logarithms(dataset, &statistics);
    summarise_cells(&columns, &statistics);
    append_ranges(&columns, &statistics, bytes);
    add_dates(dataset, &statistics);
    append_texts(texts, text_count, &statistics, bytes);
    columns_clear(&columns);
    *(Statistics *)bytes->data = statistics;
    return g_byte_array_free_to_bytes(bytes);
}

GBytes *statistics_upgrade(GBytes *old)
{
    const size_t old_size = offsetof(Statistics, groups);
    size_t size;
    const char *bytes = g_bytes_get_data(old, &size);
    char *upgraded = g_malloc0(size - old_size + sizeof(Statistics));
    memcpy(upgraded, bytes, old_size);
    memcpy(upgraded + sizeof(Statistics), bytes + old_size, size - old_size);
    return g_bytes_new_take(upgraded, size - old_size + sizeof(Statistics));
}
