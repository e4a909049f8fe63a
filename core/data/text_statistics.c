#include "core/data/text_statistics.h"

#include <string.h>

#include "core/base/random.h"
#include "core/text/relevance.h"

#define SAMPLED_ROWS 2048
#define SAMPLED_BYTES 512 /* at the start of each text */
#define SAMPLED_CLASSES 32
#define RESIDENT_BYTES (8 << 20)

/* A text of this relevance weighs as much as all numbers and categories together. One that seems to
 * say nothing keeps a share, since more rows may show what the sample did not. */
#define FULL_RELEVANCE 0.2
#define LEAST_SHARE 0.02
#define DOMINANT_RELEVANCE 0.1

typedef struct {
    const Dataset *dataset;
    size_t feature;
    size_t count;
    uint32_t rows[SAMPLED_ROWS];
} TextSample;

/* One from anywhere in each stretch of the rows, unless its weight is 0. `rows` is NULL for the
 * dataset's first `count`. For g_free(). */
static TextSample *choose_rows(const Dataset *dataset, const uint32_t *rows, size_t count)
{
    TextSample *sample = g_new0(TextSample, 1);
    sample->dataset = dataset;
    Random random = {0};
    for (size_t s = 0, stretches = MIN(count, SAMPLED_ROWS); s < stretches; s++) {
        size_t first = s * count / stretches, end = (s + 1) * count / stretches;
        size_t place = first + random_below(&random, end - first), row = rows ? rows[place] : place;
        if (row_weight(dataset, row) > 0)
            sample->rows[sample->count++] = row;
    }
    return sample;
}

static const char *sampled_text(const void *context, size_t place, size_t *size)
{
    const TextSample *sample = context;
    if (place % 64 == 0)
        dataset_release_pages(sample->dataset);
    const char *text = dataset_text(sample->dataset, sample->rows[place], sample->feature), *end;
    g_utf8_validate_len(text, strnlen(text, SAMPLED_BYTES), &end);
    *size = end - text;
    return text;
}

static size_t bytes_of_all(const Dataset *dataset, size_t feature)
{
    size_t bytes = 0;
    for (size_t row = 0, resident = 0; row < dataset->x.rows; row++) {
        const char *text = dataset_text(dataset, row, feature);
        bytes += strlen(text);
        if (*text && (size_t)(text - dataset->cells) > resident + RESIDENT_BYTES) {
            dataset_release_pages(dataset);
            resident = text - dataset->cells;
        }
    }
    return bytes;
}

static bool count_terms(const TextSample *sample, TextStatistics *text, Fault *fault)
{
    g_auto(Tokenizer) tokenizer = {0};
    size_t terms = 1, bytes = 1;
    for (size_t place = 0, size; place < sample->count; place++) {
        const char *start = sampled_text(sample, place, &size);
        if (!tokenize(&tokenizer, start, size, fault))
            return false;
        terms += tokenizer.count;
        bytes += size;
    }
    size_t all_bytes = bytes_of_all(sample->dataset, sample->feature);
    text->terms = (double)all_bytes * (double)terms / (double)bytes;
    return true;
}

static bool needs_relevance(const TextSample *sample)
{
    return sample->dataset->table->count > 1 && sample->dataset->y && sample->count;
}

/* `places` are those of the sample's rows in the corpus. A number may be a quantity or name a
 * class, so the better of the two readings counts. */
static bool measure_relevance(const TextSample *sample, const Corpus *corpus,
                              const uint32_t *places, TextStatistics *text, Fault *fault)
{
    const Dataset *dataset = sample->dataset;
    size_t count = sample->count, classes = MIN(dataset->class_count, SAMPLED_CLASSES);
    g_autofree double *quantity = g_new(double, count), *in_class = g_new(double, classes *count);
    for (size_t place = 0; place < count; place++) {
        quantity[place] = dataset->y[sample->rows[place]];
        for (size_t c = 0; c < classes; c++)
            in_class[c * count + place] = quantity[place] == dataset->classes[c].label;
    }
    const CorpusRows rows = {places, .count = count};
    double of_classes, of_quantity = 0;
    if (!corpus_relevance(corpus, rows, in_class, classes, &of_classes, fault) ||
        (dataset->labels == LABELS_NUMBER &&
         !corpus_relevance(corpus, rows, quantity, 1, &of_quantity, fault)))
        return false;
    text->relevance = fmax(of_classes, of_quantity);
    return true;
}

static bool read_relevance(const TextSample *sample, TextStatistics *text, Fault *fault)
{
    g_auto(Corpus) corpus = {0};
    g_autofree uint32_t *places = g_new(uint32_t, sample->count);
    for (size_t place = 0; place < sample->count; place++)
        places[place] = place;
    return corpus_read(&corpus, sample->count, sampled_text, sample, CORPUS_MAX_TERMS, fault) &&
           measure_relevance(sample, &corpus, places, text, fault);
}

static size_t other_features(const Table *table)
{
    return table->count - table_texts(table);
}

/* A standardised number has the variance 1, and a category about as much. Among texts alone, the
 * most relevant has its full weight. */
static void settle_lengths(const Table *table, TextStatistics *texts)
{
    size_t count = table_texts(table), others = other_features(table);
    double full = others ? FULL_RELEVANCE : 0;
    for (size_t t = 0; !others && t < count; t++)
        full = CLAMP(texts[t].relevance, full, FULL_RELEVANCE);
    for (size_t t = 0; t < count; t++) {
        double share = full > 0 ? CLAMP(texts[t].relevance / full, LEAST_SHARE, 1) : 1;
        texts[t].length = sqrt(share * (double)MAX(others, 1));
    }
}

bool text_statistics_gather(const Dataset *dataset, TextStatistics *texts, Fault *fault)
{
    const Table *table = dataset->table;
    g_autofree TextSample *sample = choose_rows(dataset, NULL, dataset->x.rows);
    for (; sample->feature < table->count; sample->feature++) {
        if (table->features[sample->feature].kind != FEATURE_TEXT)
            continue;
        TextStatistics *text = &texts[table->features[sample->feature].ordinal];
        if (!count_terms(sample, text, fault) ||
            (needs_relevance(sample) && !read_relevance(sample, text, fault)))
            return false;
    }
    settle_lengths(table, texts);
    return true;
}

bool texts_weigh(const Dataset *dataset, const Corpus *corpora, CorpusRows rows,
                 TextStatistics *texts, Fault *fault)
{
    g_autofree TextSample *sample = choose_rows(dataset, rows.rows, rows.count);
    for (size_t t = 0; needs_relevance(sample) && t < table_texts(dataset->table); t++)
        if (!measure_relevance(sample, &corpora[t], sample->rows, &texts[t], fault))
            return false;
    settle_lengths(dataset->table, texts);
    return true;
}

bool texts_dominate(const Dataset *dataset, const TextStatistics *texts)
{
    if (!table_texts(dataset->table))
        return false;
    double terms = 0, others = (double)other_features(dataset->table);
    for (size_t t = 0; t < table_texts(dataset->table); t++)
        terms += texts[t].relevance >= DOMINANT_RELEVANCE ? texts[t].terms : 0;
    return terms >= (double)dataset->x.rows * others;
}
