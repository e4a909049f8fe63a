#include "core/data/append.h"

#include "core/data/append/chain.h"
#include "core/data/builder.h"
#include "core/data/table.h"
#include "core/data/table/pieces.h"
#include "core/data/table/read.h"

typedef struct {
    Builder *builder;
    Dataset *first, *last;
    Summary upload;
    bool weighted; /* if any piece is, the rows of the others weigh 1 */
    uint64_t rows;
} Joiner;

static void joiner_clear(Joiner *joiner)
{
    g_clear_pointer(&joiner->builder, builder_free);
    dataset_free(joiner->first);
    dataset_free(joiner->last);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Joiner, joiner_clear)

static bool refuse(Fault *fault, bool earlier_has, const char *what)
{
    return fault_set(fault, ERR_CANNOT_APPEND, "the %s rows have %s, and the %s ones do not",
                     earlier_has ? "earlier" : "new", what, earlier_has ? "new" : "earlier");
}

/* Whether labels and weights stand beside the rows, and not among a table's cells. */
static bool has_lists(const Dataset *piece)
{
    return !piece->table || json_is_true(json_object_get(piece->table->json, "listed"));
}

static bool check_alike(const Dataset *first, const Dataset *piece, Fault *fault)
{
    const struct {
        bool first, piece;
        const char *what;
    } traits[] = {
        {first->table, piece->table, "named columns, as CSV and JSON records have"},
        {first->format == DATASET_EDGES, piece->format == DATASET_EDGES,
         "the form of an edge list"},
        {first->positional, piece->positional, "features by position, as arrays and lists have"},
        {has_lists(first) && first->y, has_lists(piece) && piece->y,
         first->table ? "their labels in \"y\"" : "labels"},
        {has_lists(first) && first->label_names, has_lists(piece) && piece->label_names,
         "text labels"},
        {first->table && has_lists(first), piece->table && has_lists(piece), "a list \"weight\""},
        {!first->table && first->group, !piece->table && piece->group, "groups"},
    };
    for (size_t t = 0; t < G_N_ELEMENTS(traits); t++)
        if (traits[t].first != traits[t].piece)
            return refuse(fault, traits[t].first, traits[t].what);
    if (first->positional && first->features != piece->features)
        return fault_set(fault, ERR_FEATURE_COUNT,
                         "the new rows have %zu features, and the earlier ones %zu",
                         piece->features, first->features);
    return true;
}

static bool add_ones(Builder *builder, uint64_t count, Fault *fault)
{
    for (size_t row = 0, work = 0; row < count; row++)
        if (!builder_add_weight(builder, 1, fault) ||
            !pace_after(&builder_options(builder)->pace, &work, sizeof(double), fault))
            return false;
    return true;
}

static bool add_lists(Joiner *joiner, const Dataset *piece, Fault *fault)
{
    uint64_t ones = 0;
    if (joiner->weighted != (piece->weight != NULL))
        ones = joiner->weighted ? piece->x.rows : joiner->rows;
    joiner->weighted |= piece->weight != NULL;
    joiner->rows += piece->x.rows;
    return add_ones(joiner->builder, ones, fault) &&
           builder_copy_lists(joiner->builder, piece, fault);
}

/* The hash of an appended dataset is that of the earlier one's and the piece's, in hexadecimal. */
static void add_upload(Summary *upload, const Dataset *piece, bool is_first)
{
    g_autofree char *both = g_strdup_printf("%.64s%s", upload->sha256, piece->sha256);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
    memcpy(upload->sha256, is_first ? piece->sha256 : hash, sizeof upload->sha256);
    upload->format = is_first ? piece->format : upload->format;
    upload->upload_bytes += piece->upload_bytes;
}

static bool add_piece(Joiner *joiner, const Dataset *piece, Fault *fault)
{
    bool is_first = !joiner->first;
    if (is_first)
        joiner->first = dataset_ref(piece);
    dataset_free(joiner->last);
    joiner->last = dataset_ref(piece);
    add_upload(&joiner->upload, piece, is_first);
    if (!check_alike(joiner->first, piece, fault) ||
        (has_lists(piece) && !add_lists(joiner, piece, fault)))
        return false;
    if (!piece->table)
        return builder_copy_rows(joiner->builder, piece, matrix_is_dense(&joiner->first->x), fault);
    return (is_first ? table_copy_first : table_copy_cells)(joiner->builder, piece, fault);
}

/* It is given either one more piece, or the outline of those that there are. */
static Dataset *join(const char *path, const Dataset *more, const Dataset *outline,
                     const DatasetOptions *given, Fault *fault)
{
    DatasetOptions options = *given;
    options.table = NULL;
    options.schema = NULL;
    options.earlier = NULL;
    options.zero_based = false;
    g_auto(Joiner) joiner = {.builder = builder_new(&options)};
    if (outline && !outline->table)
        builder_follow_outline(joiner.builder, outline);
    g_autoptr(GArray) chain = chain_find(path, &options.pace, fault);
    if (!chain)
        return NULL;
    size_t l = chain->len;
    do {
        g_autoptr(Dataset) piece =
            link_open_piece(&g_array_index(chain, Link, --l), &options.memory, fault);
        if (!piece || !add_piece(&joiner, piece, fault))
            return NULL;
    } while (l > 0);
    if ((more && !add_piece(&joiner, more, fault)) ||
        (joiner.first->table &&
         !table_finish_joined(joiner.builder, joiner.first->table, joiner.last->table, fault)))
        return NULL;
    return builder_finish(joiner.builder, &joiner.upload, fault);
}

Dataset *dataset_join(const char *path, const DatasetOptions *options, Fault *fault)
{
    g_autoptr(Dataset) outline = dataset_open_within(path, &options->memory, fault);
    if (!outline)
        return NULL;
    /* The classes must be those of the outline, whatever the limit was when it was made. */
    DatasetOptions alike = *options;
    alike.max_classes = MAX(outline->class_count, 1);
    Dataset *whole = join(path, NULL, outline, &alike, fault);
    if (whole)
        dataset_fill_outline(whole, outline);
    return whole;
}

Dataset *dataset_append(const char *earlier, const Dataset *piece, const DatasetOptions *options,
                        Fault *fault)
{
    if (!dataset_check_size(options, options->earlier->upload_bytes + piece->upload_bytes,
                            " with the earlier rows", fault))
        return NULL;
    g_autoptr(Dataset) whole = join(earlier, piece, NULL, options, fault);
    if (!whole || (whole->table && !table_check_appended(options->earlier, whole, fault)))
        return NULL;
    g_autofree char *name = g_path_get_basename(earlier);
    return dataset_outline(whole, name, piece, options, fault);
}
