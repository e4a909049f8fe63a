/* The upload is gathered into blocks of one size, and so is the text that comes out of it. What
 * follows therefore sees the same pieces however the bytes arrived, and can tell a format from the
 * first of them. */
#include "core/data/formats/reader.h"

#include "core/data/formats/decompress.h"
#include "core/data/formats/hasher.h"
#include "core/data/formats/parser.h"
#include "core/data/formats/recode.h"
#include "core/data/formats/sniff.h"
#include "core/data/table.h"
#include "core/data/table/options.h"
#include "core/data/token.h"

#define BLOCK_BYTES (64 << 10)

typedef struct {
    char *bytes;
    size_t used;
} Block;

struct DatasetReader {
    DatasetOptions options; /* with its own copy of `directory`, and defaults filled in */
    Hasher *hasher;         /* NULL when reading into memory */

    Block upload;
    uint64_t upload_bytes;
    Decompressor *decompressor; /* NULL for plain text */
    Block text;
    uint64_t text_bytes;
    Recoder *recoder; /* NULL for UTF-8 */

    void *parser;      /* NULL until the first text */
    size_t row_memory; /* the most that has been granted for one row */
    Builder *builder;
};

static const ParserType *const PARSERS[] = {
    [DATASET_LIBSVM] = &LIBSVM_PARSER, [DATASET_JSON] = &JSON_PARSER,
    [DATASET_EDGES] = &EDGES_PARSER,   [DATASET_CSV] = &CSV_PARSER,
    [DATASET_NPY] = &NPY_PARSER,       [DATASET_NPZ] = &NPZ_PARSER,
};

DatasetReader *dataset_reader_new(const DatasetOptions *options, Fault *fault)
{
    g_autoptr(DatasetReader) reader = g_new0(DatasetReader, 1);
    reader->options = *options;
    reader->options.directory = g_strdup(options->directory);
    if (!options->max_bytes)
        reader->options.max_bytes = DATASET_MAX_BYTES;
    reader->upload.bytes = g_malloc(BLOCK_BYTES);
    reader->builder = builder_new(&reader->options);

    g_auto(TableOptions) checked = {0};
    if (!table_options_parse(options->table, &checked, fault))
        return NULL;
    const char *charset = member_text(options->table, "charset");
    if (charset && g_ascii_strcasecmp(charset, "utf-8") != 0) {
        reader->recoder = recoder_new(charset, fault);
        if (!reader->recoder)
            return NULL;
    }
    reader->hasher = options->directory ? hasher_new() : NULL;
    return g_steal_pointer(&reader);
}

void dataset_reader_free(DatasetReader *reader)
{
    if (!reader)
        return;
    if (reader->parser)
        PARSERS[reader->options.format]->close(reader->parser);
    builder_free(reader->builder);
    decompressor_free(reader->decompressor);
    g_clear_pointer(&reader->recoder, recoder_free);
    g_clear_pointer(&reader->hasher, hasher_free);
    g_free(reader->upload.bytes);
    g_free(reader->text.bytes);
    g_free((char *)reader->options.directory);
    g_free(reader);
}

static bool open_parser(DatasetReader *reader, const char *begin, const char *end, Fault *fault)
{
    DatasetOptions *options = &reader->options;
    if (options->format == DATASET_AUTO)
        options->format = sniff_binary(begin, end);
    if (options->format != DATASET_NPY && options->format != DATASET_NPZ &&
        !check_is_text(begin, end, fault))
        return false;
    bool table_due = options->schema || table_options_first(options->table);
    const char *skip_lines = member_text(options->table, "skip_lines");
    if (options->format == DATASET_AUTO && skip_lines && *skip_lines)
        options->format = DATASET_CSV; /* those lines may look like anything */
    if (options->format == DATASET_AUTO)
        options->format = sniff_format(begin, end, table_texts(options->schema),
                                       table_due ? DATASET_CSV : DATASET_LIBSVM);
    reader->parser = PARSERS[options->format]->open(reader->builder);
    return true;
}

static bool ask_for_row_memory(DatasetReader *reader, Fault *fault)
{
    size_t before = reader->row_memory;
    reader->row_memory = MAX(before, PARSERS[reader->options.format]->row_memory(reader->parser));
    return memory_ask(&reader->options.memory, reader->row_memory - before, fault);
}

static bool parse_text(DatasetReader *reader, const char *text, size_t size, Fault *fault)
{
    const char *end = text + size;
    if (!reader->parser)
        text = skip_byte_order_mark(text, end);
    if (text == end)
        return true;
    return (reader->parser || open_parser(reader, text, end, fault)) &&
           PARSERS[reader->options.format]->feed(reader->parser, text, end, fault) &&
           ask_for_row_memory(reader, fault);
}

static bool parse_block(DatasetReader *reader, Block *block, Fault *fault)
{
    size_t size = block->used;
    block->used = 0;
    reader->text_bytes += size;
    if (!dataset_check_size(&reader->options, reader->text_bytes, " after decompression", fault) ||
        !pace_proceed(&reader->options.pace, fault))
        return false;
    if (!reader->recoder)
        return parse_text(reader, block->bytes, size, fault);
    const GString *text = recoder_run(reader->recoder, block->bytes, size, fault);
    return text && parse_text(reader, text->str, text->len, fault);
}

static bool decompress_block(DatasetReader *reader, Fault *fault)
{
    Block *text = &reader->text;
    if (!text->bytes)
        text->bytes = g_malloc(BLOCK_BYTES);
    Window in = {reader->upload.bytes, reader->upload.used};
    reader->upload.used = 0;
    for (;;) {
        Window out = {text->bytes + text->used, BLOCK_BYTES - text->used};
        if (!decompressor_run(reader->decompressor, &in, &out, fault))
            return false;
        text->used = BLOCK_BYTES - out.left;
        if (out.left)
            return true;
        if (!parse_block(reader, text, fault))
            return false;
    }
}

static bool read_block(DatasetReader *reader, Fault *fault)
{
    Block *upload = &reader->upload;
    if (reader->hasher)
        hasher_add(reader->hasher, upload->bytes, upload->used);
    if (!reader->parser && !reader->decompressor)
        reader->decompressor = decompressor_new(upload->bytes, upload->bytes + upload->used);
    return reader->decompressor ? decompress_block(reader, fault)
                                : parse_block(reader, upload, fault);
}

bool dataset_reader_feed(DatasetReader *reader, const void *bytes, size_t size, Fault *fault)
{
    reader->upload_bytes += size;
    if (!dataset_check_size(&reader->options, reader->upload_bytes, "", fault))
        return false;
    Block *upload = &reader->upload;
    for (size_t done = 0; done < size;) {
        size_t taken = MIN(size - done, BLOCK_BYTES - upload->used);
        memcpy(upload->bytes + upload->used, (const char *)bytes + done, taken);
        upload->used += taken;
        done += taken;
        if (upload->used == BLOCK_BYTES && !read_block(reader, fault))
            return false;
    }
    return true;
}

static bool finish_text(DatasetReader *reader, Fault *fault)
{
    if (!read_block(reader, fault))
        return false;
    if (reader->decompressor && (!decompressor_finish(reader->decompressor, fault) ||
                                 !parse_block(reader, &reader->text, fault)))
        return false;
    if (reader->recoder && !recoder_finish(reader->recoder, fault))
        return false;
    return !reader->parser || PARSERS[reader->options.format]->finish(reader->parser, fault);
}

Dataset *dataset_reader_finish(DatasetReader *reader, Fault *fault)
{
    if (!finish_text(reader, fault))
        return NULL;
    Summary upload = {.format = reader->options.format, .upload_bytes = reader->upload_bytes};
    if (reader->hasher && !hasher_finish(reader->hasher, upload.sha256, fault))
        return NULL;
    return builder_finish(reader->builder, &upload, fault);
}

Dataset *dataset_read(const void *bytes, size_t size, const DatasetOptions *options, Fault *fault)
{
    g_autoptr(DatasetReader) reader = dataset_reader_new(options, fault);
    if (!reader || !dataset_reader_feed(reader, bytes, size, fault))
        return NULL;
    return dataset_reader_finish(reader, fault);
}

static bool feed_file(DatasetReader *reader, FILE *file, const char *path, Fault *fault)
{
    g_autofree char *piece = g_malloc(BLOCK_BYTES);
    while (!feof(file)) {
        size_t size = fread(piece, 1, BLOCK_BYTES, file);
        if (ferror(file))
            return fault_errno(fault, "cannot read %s", path);
        if (!dataset_reader_feed(reader, piece, size, fault))
            return false;
    }
    return true;
}

Dataset *dataset_read_path(const char *path, const DatasetOptions *options, Fault *fault)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        fault_errno(fault, "cannot open %s", path);
        return NULL;
    }
    g_autoptr(DatasetReader) reader = dataset_reader_new(options, fault);
    bool fed = reader && feed_file(reader, file, path, fault);
    fclose(file);
    return fed ? dataset_reader_finish(reader, fault) : NULL;
}
