/* A dataset's description and warnings, as the API shows them. */
#include "core/data/dataset.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/warning.h"
#include "core/data/diagnostic.h"
#include "core/data/table.h"

#define CATEGORIES_SHOWN 20
#define RARE_ROWS 5
#define UNEQUAL_MEASUREMENTS 10
#define ENOUGH_ROWS 20 /* with fewer, a column may be narrow by chance */

static const char *const FORMAT_NAMES[] = {
    [DATASET_AUTO] = "auto",   [DATASET_LIBSVM] = "libsvm", [DATASET_JSON] = "json",
    [DATASET_EDGES] = "edges", [DATASET_CSV] = "csv",       [DATASET_NPY] = "npy",
    [DATASET_NPZ] = "npz",
};

static const char *const LABEL_KIND_NAMES[] = {
    [LABELS_NONE] = "none",
    [LABELS_NUMBER] = "number",
    [LABELS_TEXT] = "text",
};

const char *dataset_format_name(DatasetFormat format)
{
    return FORMAT_NAMES[format];
}

bool dataset_format_parse(const char *name, DatasetFormat *format, Fault *fault)
{
    for (DatasetFormat f = DATASET_AUTO + 1; f < G_N_ELEMENTS(FORMAT_NAMES); f++) {
        if (g_ascii_strcasecmp(name, FORMAT_NAMES[f]) == 0 ||
            (f == DATASET_CSV && g_ascii_strcasecmp(name, "tsv") == 0)) {
            *format = f;
            return true;
        }
    }
    return fault_set(fault, ERR_UNSUPPORTED_FORMAT,
                     "the format %s is not read: use csv, json, libsvm, npy, npz or edges",
                     quote_string(name).text);
}

json_t *dataset_label_json(const Dataset *dataset, double label)
{
    if (dataset->labels == LABELS_TEXT)
        return json_string(dataset->label_names[(size_t)label]);
    bool whole = label == trunc(label) && fabs(label) < 0x1p63;
    return whole ? json_integer((json_int_t)label) : json_real(label);
}

static bool has_unequal_ranges(const Dataset *dataset)
{
    bool measurements = dataset->features <= FEW_FEATURES && dataset->x.rows >= ENOUGH_ROWS;
    double ratio = measurements ? UNEQUAL_MEASUREMENTS : UNEQUAL_RANGES;
    return dataset->narrowest.range > 0 && dataset->widest.range / dataset->narrowest.range > ratio;
}

/* If all columns have the same mean, the deviation of the cells is at most half the widest range.
 * Any more comes from unequal means, which shrink the default gamma until all rows look alike. */
static bool has_unequal_levels(const Dataset *dataset)
{
    return dataset->x.rows >= ENOUGH_ROWS && dataset->widest.range > 0 &&
           sqrt(dataset->variance) > 0.6 * dataset->widest.range;
}

bool dataset_has_unequal_scales(const Dataset *dataset)
{
    return has_unequal_ranges(dataset) || has_unequal_levels(dataset);
}

static void warn_of_scales(const Dataset *dataset, json_t *warnings)
{
    ColumnSpread widest = dataset->widest, narrowest = dataset->narrowest;
    if (has_unequal_ranges(dataset))
        warning_add(warnings, WARN_UNEQUAL_SCALES,
                    "feature %" PRIu64 " ranges over %.3g and feature %" PRIu64
                    " over %.3g, so without scale \"standard\" the first drowns the second",
                    widest.column, widest.range, narrowest.column, narrowest.range);
    else if (has_unequal_levels(dataset))
        warning_add(warnings, WARN_UNEQUAL_SCALES,
                    "the features lie much farther apart than any of them ranges, so without scale "
                    "\"standard\" the default gamma is far too small");
}

static void warn_of_lookalikes(const Dataset *dataset, json_t *warnings)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t c = 0; c < dataset->class_count; c++) {
        const char *name = dataset->label_names[c];
        char *folded = g_strstrip(g_utf8_casefold(name, -1));
        const char *similar = g_hash_table_lookup(seen, folded);
        g_hash_table_insert(seen, folded, (void *)name);
        if (similar) {
            warning_add(warnings, WARN_SIMILAR_LABELS,
                        "the labels %s and %s differ only in case or spaces, and are two "
                        "classes",
                        quote_string(similar).text, quote_string(name).text);
            return;
        }
    }
}

/* A misspelt label or a one-word title makes such a class. Numbers may be a regression's targets,
 * whose rare values do no harm, so only two of them are taken for classes. */
static void warn_of_rare_class(const Dataset *dataset, json_t *warnings)
{
    if (dataset->labels != LABELS_TEXT && dataset->class_count != 2)
        return;
    for (size_t c = 0; c < dataset->class_count; c++) {
        uint64_t rows = dataset->classes[c].rows;
        if (rows < RARE_ROWS && dataset->x.rows > 2 * rows * dataset->class_count) {
            json_auto_t *label = dataset_label_json(dataset, dataset->classes[c].label);
            g_autofree char *text = json_dumps(label, JSON_ENCODE_ANY);
            warning_add(warnings, WARN_RARE_CLASS, "only %" PRIu64 " of %zu rows %s the label %s",
                        rows, dataset->x.rows, rows == 1 ? "has" : "have", text);
            return;
        }
    }
}

json_t *dataset_warnings(const Dataset *dataset)
{
    json_t *warnings = json_array();
    const Table *table = dataset->table;
    if (table)
        json_array_extend(warnings, json_object_get(table->json, "warnings"));
    if ((table && table->schema) || dataset->format == DATASET_EDGES)
        return warnings;
    warn_of_scales(dataset, warnings);
    if (dataset->labels == LABELS_TEXT)
        warn_of_lookalikes(dataset, warnings);
    warn_of_rare_class(dataset, warnings);
    if (dataset->nonzeros == 0 && !(table && table->count == 0))
        warning_add(warnings, WARN_NO_FEATURES, "no feature of any row is other than zero");
    return warnings;
}

static json_t *column_json(json_t *column)
{
    json_t *shown = json_copy(column), *all = json_object_get(column, "categories");
    if (!all)
        return shown;
    json_t *first = json_array();
    for (size_t c = 0; c < MIN(json_array_size(all), CATEGORIES_SHOWN); c++)
        json_array_append(first, json_array_get(all, c));
    json_object_set_new(shown, "categories", first);
    json_object_set_new(shown, "category_count", json_integer(json_array_size(all)));
    return shown;
}

static json_t *table_json(const Table *table)
{
    json_t *shown = json_copy(table->json), *columns = json_array(), *column;
    size_t c;
    json_array_foreach (json_object_get(table->json, "columns"), c, column)
        json_array_append_new(columns, column_json(column));
    json_object_set_new(shown, "columns", columns);
    json_object_del(shown, "warnings");
    json_object_del(shown, "keys");
    json_object_del(shown, "spellings");
    json_object_del(shown, "listed");
    json_object_del(shown, "time_is_date");
    return shown;
}

static json_t *classes_json(const Dataset *dataset)
{
    json_t *classes = dataset->class_count ? json_array() : json_null();
    for (size_t c = 0; c < dataset->class_count; c++) {
        const DatasetClass *counted = &dataset->classes[c];
        json_array_append_new(classes, json_pack("{so sI}", "label",
                                                 dataset_label_json(dataset, counted->label),
                                                 "rows", (json_int_t)counted->rows));
    }
    return classes;
}

json_t *dataset_describe(const Dataset *dataset)
{
    // clang-format off
    return json_pack("{ss sI sI sI si sb sb sb sf sI ss ss so so* so}",
        "format", dataset_format_name(dataset->format),
        "rows", (json_int_t)dataset->x.rows,
        "features", (json_int_t)dataset->features,
        "nonzeros", (json_int_t)dataset->nonzeros,
        "base", dataset->base,
        "positional", dataset->positional,
        "weighted", dataset->weight != NULL,
        "grouped", dataset->group != NULL,
        "variance", dataset->variance,
        "bytes", (json_int_t)dataset->upload_bytes,
        "sha256", dataset->sha256,
        "labels", LABEL_KIND_NAMES[dataset->labels],
        "classes", classes_json(dataset),
        "table", dataset->table ? table_json(dataset->table) : NULL,
        "warnings", dataset_warnings(dataset));
    // clang-format on
}
