/* A few of a dataset's rows, to look at and to plot. */
#include "server/api/api.h"

#include <math.h>
#include <string.h>

#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/data/date.h"
#include "core/data/table.h"

#define DEFAULT_ROWS 20
#define MAX_ROWS 1000
#define MAX_VALUES 100000        /* in one answer */
#define MAX_TEXT_BYTES (4 << 20) /* of names and texts, in all rows but the last */

static json_t *cell_json(const Dataset *dataset, const TableFeature *feature, double value)
{
    if (isnan(value))
        return json_null();
    if (feature->kind == FEATURE_DATE)
        return json_string(date_text(value).text);
    if (feature->kind == FEATURE_TEXT)
        return json_string(text_of_cell(dataset->cells, value));
    return feature->category_count ? json_string(category_name(feature, (size_t)value))
                                   : json_real(value);
}

static json_t *table_values(const Dataset *dataset, size_t row)
{
    json_t *values = json_object();
    for (size_t f = 0; f < dataset->table->count; f++) {
        const TableFeature *feature = &dataset->table->features[f];
        json_object_set_new(values, feature->name,
                            cell_json(dataset, feature, row_value(&dataset->x, row, f + 1)));
    }
    return values;
}

static json_t *matrix_values(const AccelMatrix *x, size_t row)
{
    json_t *values = json_object();
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        g_autofree char *index = g_strdup_printf("%u", entry.column);
        json_object_set_new(values, index, json_real(entry.value));
    }
    return values;
}

static json_t *row_json(const Dataset *dataset, size_t row)
{
    json_t *label = dataset->y ? dataset_label_json(dataset, dataset->y[row]) : NULL;
    json_t *values = dataset->table ? table_values(dataset, row) : matrix_values(&dataset->x, row);
    return json_pack("{s:I, s:o?, s:o}", "row", (json_int_t)row, "label", label, "values", values);
}

static size_t text_bytes(json_t *values)
{
    size_t bytes = 0;
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value)
        bytes += strlen(name) + json_string_length(value);
    return bytes;
}

/* One row from anywhere in each stretch: a fixed step could miss a class whose rows alternate. */
static json_t *sample_json(const Dataset *dataset, size_t wanted)
{
    const AccelMatrix *x = &dataset->x;
    const size_t count = MIN(wanted, x->rows);
    json_t *items = json_array();
    Random random = {0};
    for (size_t stretch = 0, values = 0, text = 0; stretch < count && text <= MAX_TEXT_BYTES;
         stretch++) {
        size_t first = stretch * x->rows / count, end = (stretch + 1) * x->rows / count;
        size_t row = first + random_below(&random, end - first);
        values += dataset->table ? dataset->table->count : row_nonzeros(x, row);
        if (values > MAX_VALUES)
            break;
        json_t *item = row_json(dataset, row);
        text += text_bytes(json_object_get(item, "values"));
        json_array_append_new(items, item);
    }
    return json_pack("{s:o}", "items", items);
}

bool datasets_sample(Api *api, Request *request, Fault *fault)
{
    int64_t rows = DEFAULT_ROWS;
    if (!query_count(request, "rows", MAX_ROWS, &rows, fault))
        return false;
    g_autoptr(Dataset) dataset = open_dataset_rows(api, request, request->id, fault);
    return dataset && reply_json(request, MHD_HTTP_OK, sample_json(dataset, (size_t)rows));
}
