/* NumPy's .npy, which is one array of rows, and its .npz, a ZIP archive of named arrays. Rows in
 * C's order go straight to the builder. Every other array is held until the upload has ended. */
#include "core/data/formats/parser.h"

#include <inttypes.h>

#include "core/data/hash.h"
#include "core/data/numpy/arrays.h"
#include "core/data/numpy/zip.h"

#define BUFFER_MEMORY (16 << 20) /* the most that the spools of the held arrays take */

static const char *const ARRAY_NAMES[ARRAY_COUNT] = {
    "x", "y", "weight", "group", "format", "shape", "indptr", "indices", "data", "_is_array",
};

typedef struct {
    Builder *builder;
    ZipReader *zip; /* NULL for .npy */
    HeldArray arrays[ARRAY_COUNT];
    DenseRows rows;
    uint64_t stated_bytes, taken_bytes; /* of all the arrays' items */

    HeldArray *arriving;
    NpyHeader header;
} Parser;

static bool advise_names(Fault *fault)
{
    return fault_advise(fault, "Name the arrays: numpy.savez(file, x=x, y=y). In place of x, the "
                               "arrays that scipy.sparse.save_npz writes for x.tocsr() will do.");
}

static bool begin_array(void *self, const char *member, Fault *fault)
{
    Parser *parser = self;
    size_t length = strlen(member) - (g_str_has_suffix(member, ".npy") ? strlen(".npy") : 0);
    g_autofree char *name = g_strndup(member, length);
    for (ArrayRole role = 0; role < ARRAY_COUNT; role++) {
        if (g_ascii_strcasecmp(name, ARRAY_NAMES[role]) != 0)
            continue;
        parser->arriving = &parser->arrays[role];
        if (parser->arriving->name)
            return fault_set(fault, ERR_DUPLICATE_KEY, "two arrays are named %s",
                             ARRAY_NAMES[role]);
        parser->arriving->name = ARRAY_NAMES[role];
        npy_header_clear(&parser->header);
        return true;
    }
    fault_set(fault, ERR_UNKNOWN_KEY, "the array %s is none of x, y, weight and group",
              quote_string(name).text);
    return advise_names(fault);
}

static uint64_t array_lacks(const void *self)
{
    const Parser *parser = self;
    return parser->header.complete ? parser->stated_bytes - parser->taken_bytes
                                   : npy_header_lacks(&parser->header);
}

static bool blame_array(const Parser *parser, Fault *fault)
{
    return parser->zip && fault_prefix(fault, "%s", parser->arriving->name);
}

static bool rows_arrive(const Parser *parser)
{
    return parser->arriving == &parser->arrays[ARRAY_X];
}

static bool take_header(Parser *parser, const char *bytes, size_t size, Fault *fault)
{
    NpyArray *array = &parser->arriving->array;
    if (!npy_header_feed(&parser->header, bytes, size, array, fault))
        return blame_array(parser, fault);
    if (!parser->header.complete)
        return true;
    parser->stated_bytes += npy_items(array) * array->item_bytes;
    return dataset_check_size(builder_options(parser->builder), parser->stated_bytes,
                              " by its arrays' shapes", fault) &&
           (!rows_arrive(parser) || dense_rows_init(&parser->rows, parser->builder, array, fault));
}

static bool take_items(Parser *parser, const char *bytes, size_t size, Fault *fault)
{
    parser->taken_bytes += size;
    if (rows_arrive(parser) && !parser->arriving->array.fortran_order)
        return dense_rows_feed(&parser->rows, bytes, size, fault);
    return spool_append(&parser->arriving->items, bytes, size, fault) &&
           pace_proceed(&builder_options(parser->builder)->pace, fault);
}

static bool feed_array(void *self, const char *at, const char *end, Fault *fault)
{
    Parser *parser = self;
    for (size_t size; at < end; at += size) {
        size = MIN(array_lacks(parser), (size_t)(end - at));
        if (!size) {
            fault_set(fault, ERR_BAD_ARRAY, "more data follows the end of the array");
            fault_advise(fault, "To send several arrays, write them with numpy.savez.");
            return blame_array(parser, fault);
        }
        if (!(parser->header.complete ? take_items : take_header)(parser, at, size, fault))
            return false;
    }
    return true;
}

static bool end_array(void *self, Fault *fault)
{
    const Parser *parser = self;
    if (!array_lacks(parser))
        return true;
    if (parser->header.complete)
        fault_set(fault, ERR_BAD_ARRAY,
                  "the array is cut off: its last %" PRIu64 " bytes are missing",
                  array_lacks(parser));
    else
        fault_set(fault, ERR_BAD_ARRAY, "the array is cut off in its header");
    fault_advise(fault, "With curl, send the file with --data-binary, not -d.");
    return blame_array(parser, fault);
}

static bool add_rows(Parser *parser, Fault *fault)
{
    HeldArray *x = &parser->arrays[ARRAY_X];
    for (ArrayRole role = ARRAY_FORMAT; role <= ARRAY_DATA; role++) {
        if (!x->name != !parser->arrays[role].name)
            continue;
        if (x->name)
            fault_set(fault, ERR_UNKNOWN_KEY, "the array %s has no use beside x",
                      ARRAY_NAMES[role]);
        else
            fault_set(fault, ERR_NO_ROWS, "there is no array x, nor a sparse matrix's %s",
                      ARRAY_NAMES[role]);
        return advise_names(fault);
    }
    if (!x->name)
        return add_csr_rows(parser->builder, parser->arrays, fault);
    return !x->array.fortran_order || dense_rows_transpose(&parser->rows, &x->items, fault);
}

/* Each of these adds the next item of its array. */
typedef bool ItemAdder(Builder *builder, const HeldArray *held, SpoolReader *reader, Fault *fault);

static bool add_weight(Builder *builder, const HeldArray *held, SpoolReader *reader, Fault *fault)
{
    double weight;
    return held_numbers(held, reader, 1, &weight, fault) &&
           builder_add_weight(builder, weight, fault);
}

static bool add_number(Builder *builder, const HeldArray *held, SpoolReader *reader, Fault *fault)
{
    const char *unwritten = "";
    Label label = {LABELS_NUMBER, unwritten, unwritten, 0};
    return held_numbers(held, reader, 1, &label.value, fault) &&
           builder_add_label(builder, label, fault);
}

static bool add_text(Builder *builder, const HeldArray *held, SpoolReader *reader, Fault *fault)
{
    uint64_t row = reader->position / held->array.item_bytes;
    const void *item = spool_reader_next(reader, held->array.item_bytes, fault);
    if (!item)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    npy_text(&held->array, item, text);
    return builder_add_label(builder, (Label){LABELS_TEXT, text->str, text->str + text->len, 0},
                             fault) ||
           fault_prefix(fault, "%s[%" PRIu64 "]", held->name, row);
}

static bool add_group(Builder *builder, const HeldArray *held, SpoolReader *reader, Fault *fault)
{
    double number;
    if (!npy_is_text(&held->array))
        return held_numbers(held, reader, 1, &number, fault) &&
               builder_add_group(builder, hash_number(number), fault);
    const void *item = spool_reader_next(reader, held->array.item_bytes, fault);
    if (!item)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    npy_text(&held->array, item, text);
    return builder_add_group(builder, hash_bytes(text->str, text->len), fault);
}

static bool add_list(Builder *builder, HeldArray *held, ItemAdder *add, Fault *fault)
{
    const NpyArray *array = &held->array;
    if (!held->name)
        return true;
    if (array->shape[1] != 1 || !array->shape[0])
        return fault_set(fault, ERR_LENGTH_MISMATCH,
                         "%s needs one value for each row, and its shape is %" PRIu64
                         " by %" PRIu64,
                         held->name, array->shape[0], array->shape[1]);
    g_auto(SpoolReader) reader = {.spool = &held->items};
    for (size_t row = 0, work = 0; row < array->shape[0]; row++)
        if (!add(builder, held, &reader, fault) ||
            !pace_after(&builder_options(builder)->pace, &work, sizeof(double), fault))
            return false;
    return true;
}

static bool finish(void *self, Fault *fault)
{
    Parser *parser = self;
    HeldArray *y = &parser->arrays[ARRAY_Y];
    return (parser->zip ? zip_reader_finish(parser->zip, fault) : end_array(parser, fault)) &&
           add_rows(parser, fault) &&
           add_list(parser->builder, y, npy_is_text(&y->array) ? add_text : add_number, fault) &&
           add_list(parser->builder, &parser->arrays[ARRAY_WEIGHT], add_weight, fault) &&
           add_list(parser->builder, &parser->arrays[ARRAY_GROUP], add_group, fault);
}

static Parser *parser_new(Builder *builder)
{
    const DatasetOptions *options = builder_options(builder);
    Parser *parser = g_new0(Parser, 1);
    parser->builder = builder;
    for (ArrayRole role = 0; role < ARRAY_COUNT; role++) {
        spool_init(&parser->arrays[role].items, options->directory);
        parser->arrays[role].items.allowance = &options->allowance;
    }
    return parser;
}

static void *open_npy(Builder *builder)
{
    Parser *parser = parser_new(builder);
    parser->arriving = &parser->arrays[ARRAY_X];
    parser->arriving->name = ARRAY_NAMES[ARRAY_X];
    return parser;
}

static void *open_npz(Builder *builder)
{
    Parser *parser = parser_new(builder);
    parser->zip =
        zip_reader_new((ZipListener){begin_array, array_lacks, feed_array, end_array, parser});
    return parser;
}

static bool feed_npz(void *self, const char *begin, const char *end, Fault *fault)
{
    return zip_reader_feed(((Parser *)self)->zip, begin, end, fault);
}

static void close_parser(void *self)
{
    Parser *parser = self;
    g_clear_pointer(&parser->zip, zip_reader_free);
    for (ArrayRole role = 0; role < ARRAY_COUNT; role++)
        spool_clear(&parser->arrays[role].items);
    dense_rows_clear(&parser->rows);
    npy_header_clear(&parser->header);
    g_free(parser);
}

static size_t row_memory(const void *self)
{
    const Parser *parser = self;
    return dense_rows_memory(&parser->rows) +
           (parser->zip ? MIN(ROW_ENTRY_MEMORY * parser->taken_bytes, BUFFER_MEMORY) : 0);
}

const ParserType NPY_PARSER = {open_npy, feed_array, finish, close_parser, row_memory};
const ParserType NPZ_PARSER = {open_npz, feed_npz, finish, close_parser, row_memory};
