/* The reader of tables. The first byte picks the options. What it accepts must read the same again,
 * and the same as rows for its own model. */
#include "tests/fuzz/harness.h"

#include <math.h>
#include <string.h>

#include "core/data/formats/reader.h"
#include "core/data/table.h"
#include "core/text/tokenizer.h"

static json_t *pick_options(uint8_t bits)
{
    static const char *const CHOICES[][2] = {
        {"label", "y"},      {"bad_rows", "drop"},  {"categories", "1"}, {"weight", "w"},
        {"header", "false"}, {"keep_case", "true"}, {"missing", "x,0"},  {"charset", "latin1"},
    };
    json_t *options = json_object();
    for (size_t c = 0; c < G_N_ELEMENTS(CHOICES); c++)
        if (bits >> c & 1)
            json_object_set_new(options, CHOICES[c][0], json_string(CHOICES[c][1]));
    return options;
}

static void check_text(const char *text)
{
    g_auto(Tokenizer) tokenizer = {0};
    g_assert_true(tokenize(&tokenizer, text, strlen(text), &(Fault){0}));
    for (const Term *term = tokenizer.terms; term < tokenizer.terms + tokenizer.count; term++)
        g_assert_true(term->size && term->size <= TERM_MAX_BYTES &&
                      g_utf8_validate_len(tokenizer.folded + term->start, term->size, NULL));
}

static void check_cells(const Dataset *dataset, const Table *schema)
{
    const AccelMatrix *x = &dataset->x;
    g_assert_true(dataset->features == schema->count && x->columns == schema->count + 1);
    for (size_t row = 0; row < x->rows; row++) {
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
            const TableFeature *feature = &schema->features[entry.column - 1];
            size_t categories = feature->category_count;
            double value = entry.value;
            if (feature->kind == FEATURE_TEXT)
                check_text(text_of_cell(dataset->cells, value));
            g_assert_true(isnan(value) ||
                          (categories ? value >= 1 && value <= categories : isfinite(value)));
        }
    }
}

static void check_spellings(const Table *table)
{
    for (size_t f = 0; f < table->count; f++) {
        const TableFeature *feature = &table->features[f];
        if (!feature->category_count)
            continue;
        g_autoptr(GArray) spellings = table_spellings(table, f);
        size_t named = 0;
        for (size_t s = 0; s < spellings->len; s++) {
            TableSpelling spelling = g_array_index(spellings, TableSpelling, s);
            named += spelling.category < feature->category_count &&
                     g_str_equal(spelling.text, feature->categories[spelling.category]);
        }
        g_assert_true(named == feature->category_count);
    }
}

static void check_same(const AccelMatrix *a, const AccelMatrix *b)
{
    g_assert_true(a->rows == b->rows && matrix_nonzeros(a) == matrix_nonzeros(b));
    for (size_t row = 0; row < a->rows; row++)
        for (RowEntry p = row_entries(a, row), q = row_entries(b, row); next_entry(&p);)
            g_assert_true(next_entry(&q) && p.column == q.column &&
                          (p.value == q.value || (isnan(p.value) && isnan(q.value))));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    Fault fault;
    json_auto_t *given = pick_options(bytes[0]);
    DatasetOptions options = {.table = given, .max_bytes = 200000};
    g_autoptr(Dataset) dataset = dataset_read(bytes + 1, size - 1, &options, &fault);
    if (!dataset)
        check_refusal(&fault);
    if (!dataset || !dataset->table)
        return 0;
    check_cells(dataset, dataset->table);
    check_spellings(dataset->table);
    json_auto_t *description = dataset_describe(dataset);
    g_assert_nonnull(description);

    g_autoptr(Dataset) again = dataset_reread(dataset, &(DatasetOptions){0}, &fault);
    g_assert_nonnull(again);
    check_same(&dataset->x, &again->x);

    g_autoptr(Dataset) matched = dataset_conform(dataset, dataset->table, &fault);
    if (!matched) { /* a row that had no label may hold a bad cell */
        check_refusal(&fault);
        g_assert_true(json_integer_value(json_object_get(dataset->table->json, "dropped_rows")));
        return 0;
    }
    check_cells(matched, dataset->table);
    if (!json_integer_value(json_object_get(dataset->table->json, "dropped_rows")))
        check_same(&dataset->x, &matched->x);
    return 0;
}
