#include "core/prepare/encoder.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/data/statistics.h"

/* A row while it is being encoded. */
typedef struct {
    const Encoder *encoder;
    Matrix *encoded;
    double *dense; /* the row's values, or NULL if it is sparse */
    size_t row;
    const char *cells;
    const Corpus *corpora; /* or NULL, and then the texts are read from `cells` */
    TextScratch scratch;
} RowEncoder;

static void put(RowEncoder *row, size_t column, double value)
{
    if (!row->encoder->known[column - 1] || value == 0)
        return;
    if (row->dense)
        row->dense[column - 1] = value;
    else
        matrix_append(row->encoded, column, value);
}

static size_t number_width(const Encoder *encoder G_GNUC_UNUSED,
                           const TableFeature *feature G_GNUC_UNUSED)
{
    return 1;
}

static void name_number(const Encoder *encoder G_GNUC_UNUSED, const TableFeature *feature,
                        char **names)
{
    *names = g_strdup(feature->name);
}

static bool encode_number(RowEncoder *row, const TableFeature *feature, size_t first, double cell,
                          Fault *fault G_GNUC_UNUSED)
{
    put(row, first, isnan(cell) ? row->encoder->fill[feature->ordinal] : cell);
    return true;
}

static size_t category_width(const Encoder *encoder G_GNUC_UNUSED, const TableFeature *feature)
{
    return feature->category_count + 1;
}

static void name_categories(const Encoder *encoder G_GNUC_UNUSED, const TableFeature *feature,
                            char **names)
{
    for (size_t c = 0; c < feature->category_count; c++)
        *names++ = g_strconcat(feature->name, "=", feature->categories[c], NULL);
    *names = g_strconcat(feature->name, " missing", NULL);
}

static size_t category_column(const TableFeature *feature, size_t first, double cell)
{
    return first + (isnan(cell) ? feature->category_count : (size_t)cell - 1);
}

static bool encode_category(RowEncoder *row, const TableFeature *feature, size_t first, double cell,
                            Fault *fault G_GNUC_UNUSED)
{
    put(row, category_column(feature, first, cell), 1);
    return true;
}

static size_t date_width(const Encoder *encoder G_GNUC_UNUSED,
                         const TableFeature *feature G_GNUC_UNUSED)
{
    return DATE_COLUMNS;
}

static void name_date(const Encoder *encoder G_GNUC_UNUSED, const TableFeature *feature,
                      char **names)
{
    date_column_names(feature->name, names);
}

static bool encode_date(RowEncoder *row, const TableFeature *feature, size_t first, double cell,
                        Fault *fault G_GNUC_UNUSED)
{
    double columns[DATE_COLUMNS];
    date_encode(&row->encoder->dates[feature->ordinal], cell, columns);
    for (size_t c = 0; c < DATE_COLUMNS; c++)
        put(row, first + c, columns[c]);
    return true;
}

static size_t text_width(const Encoder *encoder, const TableFeature *feature)
{
    return encoder->vocabularies ? encoder->vocabularies[feature->ordinal].count : 0;
}

static void name_terms(const Encoder *encoder, const TableFeature *feature, char **names)
{
    size_t count = text_width(encoder, feature);
    const char *term = count ? encoder->vocabularies[feature->ordinal].terms : NULL;
    for (size_t t = 0; t < count; t++, term += strlen(term) + 1)
        names[t] = g_strconcat(feature->name, ": ", term, NULL);
}

static bool encode_text(RowEncoder *row, const TableFeature *feature, size_t first, double cell,
                        Fault *fault)
{
    const Vocabulary *vocabulary = &row->encoder->vocabularies[feature->ordinal];
    if (row->corpora)
        return vocabulary_append_row(vocabulary, &row->corpora[feature->ordinal], row->row,
                                     &row->scratch, first, row->encoded, fault);
    return vocabulary_append_text(vocabulary, text_of_cell(row->cells, cell), &row->scratch, first,
                                  row->encoded, fault);
}

static const struct {
    size_t (*width)(const Encoder *encoder, const TableFeature *feature);
    void (*name)(const Encoder *encoder, const TableFeature *feature, char **names);
    /* For a cell other than 0. `first` is the feature's first column. */
    bool (*encode)(RowEncoder *row, const TableFeature *feature, size_t first, double cell,
                   Fault *fault);
} KINDS[FEATURE_KINDS] = {
    [FEATURE_NUMBER] = {number_width, name_number, encode_number},
    [FEATURE_CATEGORY] = {category_width, name_categories, encode_category},
    [FEATURE_DATE] = {date_width, name_date, encode_date},
    [FEATURE_TEXT] = {text_width, name_terms, encode_text},
};

size_t encoder_feature_width(const Encoder *encoder, const TableFeature *feature)
{
    return KINDS[feature->kind].width(encoder, feature);
}

Encoder encoder_shape(const Table *table)
{
    Encoder encoder = {.table = table, .numbers = table ? table->of_kind[FEATURE_NUMBER] : 0};
    for (size_t f = 0; table && f < table->count; f++)
        encoder.fixed_width += encoder_feature_width(&encoder, &table->features[f]);
    encoder.width = encoder.fixed_width;
    return encoder;
}

uint32_t *encoder_columns(const Encoder *encoder)
{
    const Table *table = encoder->table;
    uint32_t *first = g_new0(uint32_t, table->count), next = 1;
    for (FeatureKind kind = 0; kind < FEATURE_KINDS; kind++) {
        for (size_t f = 0; f < table->count; f++) {
            if (table->features[f].kind == kind) {
                first[f] = next;
                next += encoder_feature_width(encoder, &table->features[f]);
            }
        }
    }
    return first;
}

char **encoder_names(const Encoder *encoder)
{
    g_autofree uint32_t *first = encoder_columns(encoder);
    char **names = g_new0(char *, encoder->width + 1);
    for (size_t f = 0; f < encoder->table->count; f++) {
        const TableFeature *feature = &encoder->table->features[f];
        KINDS[feature->kind].name(encoder, feature, names + first[f] - 1);
    }
    return names;
}

static bool fit_fixed_columns(Encoder *encoder, const ScalerInput *input, Fault *fault)
{
    uint8_t *known = TRY_ZEROS(uint8_t, encoder->fixed_width, fault);
    g_autofree uint32_t *times = TRY_ZEROS(uint32_t, encoder->fixed_width, fault);
    encoder->known = known;
    if (!known || !times)
        return false;
    g_autofree uint32_t *first = encoder_columns(encoder);
    g_autofree Moments *numbers = g_new0(Moments, encoder->numbers + 1);
    double total = scaler_input_weight(input);

    for (size_t i = 0; i < input->count; i++) {
        size_t row = input->rows[i];
        double share = (input->weight ? input->weight[row] : 1) / total;
        for (RowEntry entry = row_entries(input->x, row); next_entry(&entry);) {
            const TableFeature *feature = &encoder->table->features[entry.column - 1];
            if (feature->kind == FEATURE_NUMBER) {
                moments_add(&numbers[feature->ordinal], entry.value, share);
            } else if (feature->kind == FEATURE_CATEGORY) {
                size_t c = category_column(feature, first[entry.column - 1], entry.value) - 1;
                known[c] = ++times[c] >= (feature->pooled ? TABLE_LEAST_REPEATS : 1);
            }
        }
    }
    size_t date_columns = DATE_COLUMNS * table_dates(encoder->table);
    memset(known + encoder->fixed_width - date_columns, true, date_columns);
    double *fill = g_new(double, encoder->numbers + 1);
    for (size_t n = 0; n < encoder->numbers; n++) {
        moments_add_zeros(&numbers[n], input->count);
        known[n] = numbers[n].entries > 0 || input->seeks_novelty;
        fill[n] = numbers[n].mean;
    }
    encoder->fill = fill;
    return true;
}

static void fit_dates(Encoder *encoder, const Dataset *dataset, const ScalerInput *input)
{
    const Table *table = encoder->table;
    DateRows rows = {dataset, input->rows, input->count, .follows_label = !input->seeks_novelty,
                     .extrapolates = input->extrapolates};
    DateEncoding *dates = g_new(DateEncoding, table_dates(table));
    for (size_t f = 0; f < table->count; f++)
        if (table->features[f].kind == FEATURE_DATE)
            dates[table->features[f].ordinal] = date_encoding_fit(&rows, f);
    encoder->dates = dates;
}

static bool fit_texts(Encoder *encoder, const TrainingTexts *texts, const ScalerInput *input,
                      Fault *fault)
{
    size_t count = table_texts(encoder->table);
    CorpusRows rows = {input->rows, input->count, input->weight, input->seeks_novelty};
    g_autofree TextStatistics *weighed = g_new0(TextStatistics, count);
    if (count && !texts_weigh(texts->dataset, texts->corpora, rows, weighed, fault))
        return false;
    encoder->vocabularies = g_new0(Vocabulary, count);
    for (size_t t = 0; t < count; t++) {
        if (!vocabulary_learn(&encoder->vocabularies[t], &texts->corpora[t], rows,
                              VOCABULARY_MAX_TERMS / count, weighed[t].length, fault))
            return false;
        encoder->width += encoder->vocabularies[t].count;
    }
    return true;
}

bool encoder_fit(Encoder *encoder, const Dataset *dataset, const TrainingTexts *texts,
                 const ScalerInput *input, Fault *fault)
{
    *encoder = encoder_shape(dataset->table);
    if (!dataset->table)
        return true;
    fit_dates(encoder, dataset, input);
    if (fit_fixed_columns(encoder, input, fault) && fit_texts(encoder, texts, input, fault))
        return true;
    encoder_clear(encoder);
    return false;
}

void encoder_clear_vocabularies(Encoder *encoder)
{
    for (size_t t = 0; encoder->vocabularies && t < table_texts(encoder->table); t++)
        vocabulary_clear(&encoder->vocabularies[t]);
    g_clear_pointer(&encoder->vocabularies, g_free);
}

void encoder_clear(Encoder *encoder)
{
    g_free((void *)encoder->fill);
    g_free((void *)encoder->dates);
    g_free((void *)encoder->known);
    encoder_clear_vocabularies(encoder);
    *encoder = (Encoder){0};
}

bool encoder_equal(const Encoder *a, const Encoder *b)
{
    if (a->table != b->table)
        return false;
    for (size_t n = 0; n < a->numbers; n++)
        if (a->fill[n] != b->fill[n])
            return false;
    for (size_t d = 0; d < table_dates(a->table); d++)
        if (!date_encoding_equal(&a->dates[d], &b->dates[d]))
            return false;
    for (size_t t = 0; t < table_texts(a->table); t++)
        if (!vocabulary_equal(&a->vocabularies[t], &b->vocabularies[t]))
            return false;
    return !a->table || memcmp(a->known, b->known, a->fixed_width) == 0;
}

static bool changes_nothing(const Encoder *encoder, const AccelMatrix *x)
{
    if (encoder->numbers < encoder->table->count || memchr(encoder->known, false, encoder->numbers))
        return false;
    for (uint64_t at = row_start(x, 0), end = row_start(x, x->rows); at < end; at++)
        if (isnan(stored_value(x, at)))
            return false;
    return true;
}

/* A kind at a time, so that the columns ascend. */
static bool encode_row(RowEncoder *row, const uint32_t *first, const AccelMatrix *x, Fault *fault)
{
    const Table *table = row->encoder->table;
    for (FeatureKind kind = 0; kind < FEATURE_KINDS; kind++) {
        for (RowEntry entry = row_entries(x, row->row);
             table->of_kind[kind] && next_entry(&entry);) {
            size_t f = entry.column - 1;
            if (table->features[f].kind == kind &&
                !KINDS[kind].encode(row, &table->features[f], first[f], entry.value, fault))
                return false;
        }
    }
    return true;
}

static bool encode_dense(RowEncoder *row, const uint32_t *first, const AccelMatrix *x, Fault *fault)
{
    size_t width = row->encoder->width;
    row->dense = matrix_restart_dense(row->encoded, 1, width + 1, x->rows, fault);
    for (; row->dense && row->row < x->rows; row->row++, row->dense += width) {
        memset(row->dense, 0, width * sizeof *row->dense);
        if (!encode_row(row, first, x, fault))
            return false;
    }
    return row->dense;
}

static bool encode_sparse(RowEncoder *row, const uint32_t *first, const AccelMatrix *x,
                          Fault *fault)
{
    const Encoder *encoder = row->encoder;
    Matrix *encoded = row->encoded;
    size_t of_dates = DATE_COLUMNS * table_dates(encoder->table);
    size_t entries = matrix_length(x) + x->rows * of_dates;
    for (size_t t = 0; row->corpora && t < table_texts(encoder->table); t++)
        entries += row->corpora[t].start[x->rows];
    if (!matrix_restart(encoded, encoder->width + 1, x->rows, entries, fault))
        return false;
    for (; row->row < x->rows; row->row++) {
        if (!matrix_reserve(encoded, 0, encoded->entries + row_length(x, row->row) + of_dates,
                            fault) ||
            !encode_row(row, first, x, fault))
            return false;
        matrix_end_row(encoded);
    }
    return true;
}

static bool encode(RowEncoder row, const AccelMatrix *x, Fault *fault)
{
    const Encoder *encoder = row.encoder;
    if (changes_nothing(encoder, x)) {
        matrix_borrow(row.encoded, x);
        return true;
    }
    g_autofree uint32_t *first = encoder_columns(encoder);
    size_t entries = matrix_length(x) + x->rows * (DATE_COLUMNS - 2) * table_dates(encoder->table);
    bool dense = !table_texts(encoder->table) && is_mostly_filled(entries, x->rows, encoder->width);
    bool encoded = (dense ? encode_dense : encode_sparse)(&row, first, x, fault);
    text_scratch_clear(&row.scratch);
    return encoded;
}

bool encoder_apply(const Encoder *encoder, const AccelMatrix *x, const char *cells, Matrix *encoded,
                   Fault *fault)
{
    return encode((RowEncoder){encoder, encoded, .cells = cells}, x, fault);
}

bool encoder_apply_to_training(const Encoder *encoder, const AccelMatrix *x,
                               const TrainingTexts *texts, Matrix *encoded, Fault *fault)
{
    return encode((RowEncoder){encoder, encoded, .corpora = texts->corpora}, x, fault);
}

ScalerInput encoder_output(const Encoder *encoder, ScalerInput input, const AccelMatrix *encoded)
{
    input.x = encoded;
    input.flags_from = encoder->numbers + 1;
    return input;
}

EncodedSize encoded_size(const Dataset *dataset)
{
    const Table *table = dataset->table;
    EncodedSize size = {table ? encoder_shape(table).width : dataset->features,
                        .entries = dataset->nonzeros +
                                   dataset->x.rows * (DATE_COLUMNS - 2) * table_dates(table)};
    const Statistics *statistics =
        table_texts(table) ? dataset_statistics(dataset, &(Fault){0}) : NULL;
    double terms = 0;
    for (size_t t = 0; statistics && t < table_texts(table); t++)
        terms += statistics_texts(statistics, dataset)[t].terms;
    size.entries += terms;
    size.columns = MIN(size.columns + MIN(terms, VOCABULARY_MAX_TERMS), size.entries);
    size.text_bytes =
        statistics ? corpus_memory((double)(dataset->x.rows * table_texts(table)), terms) : 0;
    return size;
}
