#include "core/prepare/encoder.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/data/moments.h"

Encoder encoder_shape(const Table *table)
{
    Encoder encoder = {.table = table};
    for (size_t f = 0; table && f < table->count; f++) {
        encoder.numbers += !table->features[f].category_count;
        encoder.width += table->features[f].category_count + 1;
    }
    return encoder;
}

uint32_t *encoder_columns(const Encoder *encoder)
{
    const Table *table = encoder->table;
    uint32_t *first = g_new(uint32_t, table->count);
    size_t next_number = 1, next_flag = 1 + encoder->numbers;
    for (size_t f = 0; f < table->count; f++) {
        size_t *next = table->features[f].category_count ? &next_flag : &next_number;
        first[f] = *next;
        *next += table->features[f].category_count + 1;
    }
    return first;
}

char **encoder_names(const Encoder *encoder)
{
    g_autofree uint32_t *first = encoder_columns(encoder);
    char **names = g_new0(char *, encoder->width + 1);
    for (size_t f = 0; f < encoder->table->count; f++) {
        const TableFeature *feature = &encoder->table->features[f];
        char **name = names + first[f] - 1;
        for (size_t c = 0; c < feature->category_count; c++)
            *name++ = g_strconcat(feature->name, "=", feature->categories[c], NULL);
        *name = g_strconcat(feature->name, feature->category_count ? " missing" : "", NULL);
    }
    return names;
}

/* Which of a feature's columns a cell other than 0 belongs in. */
static size_t offset_of(const TableFeature *feature, double cell)
{
    return isnan(cell) || !feature->category_count ? feature->category_count : (size_t)cell - 1;
}

bool encoder_fit(Encoder *encoder, const Table *table, const ScalerInput *input, Fault *fault)
{
    *encoder = encoder_shape(table);
    if (!table)
        return true;
    uint8_t *known = TRY_ZEROS(uint8_t, encoder->width, fault);
    if (!known)
        return false;
    g_autofree uint32_t *first = encoder_columns(encoder);
    g_autofree Moments *numbers = g_new0(Moments, encoder->numbers + 1);
    double total = scaler_input_weight(input);

    const AccelMatrix *x = input->x;
    for (size_t i = 0; i < input->count; i++) {
        size_t row = input->rows[i];
        double share = (input->weight ? input->weight[row] : 1) / total;
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
            size_t f = entry.column - 1;
            if (table->features[f].category_count)
                known[first[f] + offset_of(&table->features[f], entry.value) - 1] = true;
            else
                moments_add(&numbers[first[f] - 1], entry.value, share);
        }
    }
    double *fill = g_new(double, encoder->numbers + 1);
    for (size_t n = 0; n < encoder->numbers; n++) {
        moments_add_zeros(&numbers[n], input->count);
        known[n] = numbers[n].entries > 0 || input->seeks_novelty;
        fill[n] = numbers[n].mean;
    }
    encoder->fill = fill;
    encoder->known = known;
    return true;
}

void encoder_clear(Encoder *encoder)
{
    g_free((void *)encoder->fill);
    g_free((void *)encoder->known);
    *encoder = (Encoder){0};
}

bool encoder_equal(const Encoder *a, const Encoder *b)
{
    if (a->table != b->table)
        return false;
    for (size_t n = 0; n < a->numbers; n++)
        if (a->fill[n] != b->fill[n])
            return false;
    return !a->table || memcmp(a->known, b->known, a->width) == 0;
}

/* Writes a row's numbers, or else its categories, into a dense row if there is one. */
static void encode_cells(const Encoder *encoder, const uint32_t *first, const AccelMatrix *x,
                         size_t row, bool numbers, Matrix *encoded, double *dense)
{
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        size_t f = entry.column - 1;
        const TableFeature *feature = &encoder->table->features[f];
        if (numbers != !feature->category_count)
            continue;
        size_t column = first[f] + offset_of(feature, entry.value);
        double value = 1;
        if (numbers)
            value = isnan(entry.value) ? encoder->fill[column - 1] : entry.value;
        if (!encoder->known[column - 1] || value == 0)
            continue;
        if (dense)
            dense[column - 1] = value;
        else
            matrix_append(encoded, column, value);
    }
}

static bool changes_nothing(const Encoder *encoder, const AccelMatrix *x)
{
    if (encoder->numbers < encoder->width || memchr(encoder->known, false, encoder->width))
        return false;
    for (uint64_t at = row_start(x, 0), end = row_start(x, x->rows); at < end; at++)
        if (isnan(stored_value(x, at)))
            return false;
    return true;
}

static bool encode_dense(const Encoder *encoder, const uint32_t *first, const AccelMatrix *x,
                         Matrix *encoded, Fault *fault)
{
    double *dense = matrix_restart_dense(encoded, 1, encoder->width + 1, x->rows, fault);
    for (size_t row = 0; dense && row < x->rows; row++, dense += encoder->width) {
        memset(dense, 0, encoder->width * sizeof *dense);
        encode_cells(encoder, first, x, row, true, NULL, dense);
        encode_cells(encoder, first, x, row, false, NULL, dense);
    }
    return dense;
}

bool encoder_apply(const Encoder *encoder, const AccelMatrix *x, Matrix *encoded, Fault *fault)
{
    if (changes_nothing(encoder, x)) {
        matrix_borrow(encoded, x);
        return true;
    }
    g_autofree uint32_t *first = encoder_columns(encoder);
    if (is_mostly_filled(matrix_length(x), x->rows, encoder->width))
        return encode_dense(encoder, first, x, encoded, fault);
    if (!matrix_restart(encoded, encoder->width + 1, x->rows, matrix_length(x), fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        encode_cells(encoder, first, x, row, true, encoded, NULL);
        encode_cells(encoder, first, x, row, false, encoded, NULL);
        matrix_end_row(encoded);
    }
    return true;
}

ScalerInput encoder_output(const Encoder *encoder, ScalerInput input, const AccelMatrix *encoded)
{
    input.x = encoded;
    input.flags_from = encoder->numbers + 1;
    return input;
}
