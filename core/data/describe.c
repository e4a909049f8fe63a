/* What a dataset says of itself. */
#include "core/data/dataset.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/data/complaint.h"

/* A column with a hundredth of another's range has a ten-thousandth of its say in a distance. */
#define UNEQUAL_RANGES 100

static const char *const FORMAT_NAMES[] = {
    [DATASET_AUTO] = "auto",
    [DATASET_LIBSVM] = "libsvm",
    [DATASET_JSON] = "json",
    [DATASET_EDGES] = "edges",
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
        if (g_ascii_strcasecmp(name, FORMAT_NAMES[f]) == 0) {
            *format = f;
            return true;
        }
    }
    return fault_set(fault, FAULT_INVALID, "unsupported_format",
                     "the format %s is not read: use libsvm or json", quote_string(name).text);
}

json_t *dataset_label_json(const Dataset *dataset, double label)
{
    if (dataset->labels == LABELS_TEXT)
        return json_string(dataset->label_names[(size_t)label]);
    bool whole = label == trunc(label) && fabs(label) < 0x1p63;
    return whole ? json_integer((json_int_t)label) : json_real(label);
}

static void warn(json_t *warnings, const char *code, json_t *message)
{
    json_array_append_new(warnings, json_pack("{ss so}", "code", code, "message", message));
}

static void warn_of_scales(const Dataset *dataset, json_t *warnings)
{
    ColumnSpread widest = dataset->widest, narrowest = dataset->narrowest;
    if (narrowest.range > 0 && widest.range / narrowest.range > UNEQUAL_RANGES)
        warn(warnings, "unequal_scales",
             json_sprintf("feature %" PRIu64 " ranges over %.3g and feature %" PRIu64
                          " over %.3g, so the first will drown the second and training may be "
                          "slow: consider scale \"standard\"",
                          widest.column, widest.range, narrowest.column, narrowest.range));
}

static void warn_of_lookalikes(const Dataset *dataset, json_t *warnings)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t c = 0; c < dataset->class_count; c++) {
        const char *name = dataset->label_names[c];
        char *folded = g_strstrip(g_utf8_casefold(name, -1));
        const char *twin = g_hash_table_lookup(seen, folded);
        g_hash_table_insert(seen, folded, (void *)name);
        if (twin) {
            warn(warnings, "similar_labels",
                 json_sprintf("the labels %s and %s differ only in case or spaces, and are two "
                              "classes",
                              quote_string(twin).text, quote_string(name).text));
            return;
        }
    }
}

/* A misspelt label or a one-word title makes such a class. */
static void warn_of_lone_row(const Dataset *dataset, json_t *warnings)
{
    for (size_t c = 0; c < dataset->class_count; c++) {
        if (dataset->classes[c].rows == 1 && dataset->x.rows > 2 * dataset->class_count) {
            warn(warnings, "rare_class",
                 json_sprintf("only one row has the label %s",
                              quote_string(dataset->label_names[c]).text));
            return;
        }
    }
}

json_t *dataset_warnings(const Dataset *dataset)
{
    json_t *warnings = json_array();
    warn_of_scales(dataset, warnings);
    if (dataset->labels == LABELS_TEXT) {
        warn_of_lookalikes(dataset, warnings);
        warn_of_lone_row(dataset, warnings);
    }
    if (dataset->x.start[dataset->x.rows] == 0)
        warn(warnings, "no_features", json_string("every feature of every row is zero"));
    return warnings;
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
    return json_pack("{ss sI sI sI si sb sb sf sI ss ss so so}",
        "format", dataset_format_name(dataset->format),
        "rows", (json_int_t)dataset->x.rows,
        "features", (json_int_t)dataset->features,
        "nonzeros", (json_int_t)dataset->x.start[dataset->x.rows],
        "base", dataset->base,
        "positional", dataset->positional,
        "weighted", dataset->weight != NULL,
        "variance", dataset->variance,
        "bytes", (json_int_t)dataset->upload_bytes,
        "sha256", dataset->sha256,
        "labels", LABEL_KIND_NAMES[dataset->labels],
        "classes", classes_json(dataset),
        "warnings", dataset_warnings(dataset));
    // clang-format on
}
