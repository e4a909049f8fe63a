/* The upload is gathered into blocks of one size, and so is the text that comes out of it. What
 * follows therefore sees the same pieces however the bytes arrived, and can tell a format from the
 * first of them. */
#include "core/data/reader.h"

#include <openssl/evp.h>

#include "core/data/decompress.h"
#include "core/data/parser.h"
#include "core/data/token.h"

#define BLOCK_BYTES (64 << 10)

typedef struct {
    char *bytes;
    size_t used;
} Block;

struct DatasetReader {
    DatasetOptions options; /* with its own copy of `directory`, and defaults filled in */
    EVP_MD_CTX *hash;       /* NULL when reading into memory */

    Block upload;
    uint64_t upload_bytes;
    Decompressor *decompressor; /* NULL for plain text */
    Block text;
    uint64_t text_bytes;

    void *parser; /* NULL until the first text */
    Builder *builder;
};

static const ParserType *const PARSERS[] = {
    [DATASET_LIBSVM] = &LIBSVM_PARSER,
    [DATASET_JSON] = &JSON_PARSER,
    [DATASET_EDGES] = &EDGES_PARSER,
};

static bool hash_failed(Fault *fault)
{
    return fault_set(fault, FAULT_INTERNAL, "system_error", "OpenSSL cannot compute SHA-256");
}

DatasetReader *dataset_reader_new(const DatasetOptions *options, Fault *fault)
{
    g_autoptr(DatasetReader) reader = g_new0(DatasetReader, 1);
    reader->options = *options;
    reader->options.directory = g_strdup(options->directory);
    if (!options->max_bytes)
        reader->options.max_bytes = DATASET_MAX_BYTES;
    if (!options->max_classes)
        reader->options.max_classes = DATASET_MAX_CLASSES;
    reader->upload.bytes = g_malloc(BLOCK_BYTES);
    reader->builder = builder_new(&reader->options);

    if (options->directory) {
        reader->hash = EVP_MD_CTX_new();
        if (!reader->hash || !EVP_DigestInit(reader->hash, EVP_sha256())) {
            hash_failed(fault);
            return NULL;
        }
    }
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
    EVP_MD_CTX_free(reader->hash);
    g_free(reader->upload.bytes);
    g_free(reader->text.bytes);
    g_free((char *)reader->options.directory);
    g_free(reader);
}

static bool check_size(const DatasetReader *reader, uint64_t bytes, const char *when, Fault *fault)
{
    if (bytes <= reader->options.max_bytes)
        return true;
    g_autofree char *limit = g_format_size_full(reader->options.max_bytes, G_FORMAT_SIZE_IEC_UNITS);
    return fault_set(fault, FAULT_LIMIT, "dataset_too_large",
                     "the dataset is past the size limit of %s%s", limit, when);
}

/* Names the files that people send by mistake. */
static bool check_is_text(const char *begin, const char *end, Fault *fault)
{
    static const struct {
        const char *magic;
        const char *what;
    } OTHERS[] = {
        {"\377\376", "UTF-16 text"},
        {"\376\377", "UTF-16 text"},
        {"PK\003\004", "a ZIP archive or a spreadsheet"},
        {"\050\265\057\375", "compressed with zstd"},
        {"\223NUMPY", "a NumPy array"},
        {"PAR1\025", "a Parquet file"},
    };
    const char *what = memchr(begin, '\0', end - begin) ? "binary, or an archive of files" : NULL;
    for (size_t o = 0; o < G_N_ELEMENTS(OTHERS); o++)
        if (starts_with(begin, end, OTHERS[o].magic))
            what = OTHERS[o].what;
    if (!what)
        return true;
    fault_set(fault, FAULT_MALFORMED, "not_text", "the data is %s", what);
    return fault_advise(fault, "Send one UTF-8 file of LIBSVM text or JSON, plain or compressed "
                               "with gzip, xz or bzip2.");
}

static bool open_parser(DatasetReader *reader, const char *at, const char *end, Fault *fault)
{
    if (!check_is_text(at, end, fault))
        return false;
    while (at < end && g_ascii_isspace(*at))
        at++;
    bool json = at < end && (*at == '{' || *at == '[');
    DatasetFormat *format = &reader->options.format;
    if (*format == DATASET_AUTO)
        *format = json ? DATASET_JSON : DATASET_LIBSVM;
    reader->parser = PARSERS[*format]->open(reader->builder);
    return true;
}

static bool parse_block(DatasetReader *reader, Block *block, Fault *fault)
{
    const char *begin = block->bytes, *end = begin + block->used;
    reader->text_bytes += block->used;
    block->used = 0;
    if (!check_size(reader, reader->text_bytes, " after decompression", fault))
        return false;
    if (begin == end)
        return true;
    if (!reader->parser) {
        begin = skip_byte_order_mark(begin, end);
        if (!open_parser(reader, begin, end, fault))
            return false;
    }
    return PARSERS[reader->options.format]->feed(reader->parser, begin, end, fault);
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
    if (reader->hash && !EVP_DigestUpdate(reader->hash, upload->bytes, upload->used))
        return hash_failed(fault);
    if (!reader->parser && !reader->decompressor)
        reader->decompressor = decompressor_new(upload->bytes, upload->bytes + upload->used);
    return reader->decompressor ? decompress_block(reader, fault)
                                : parse_block(reader, upload, fault);
}

bool dataset_reader_feed(DatasetReader *reader, const void *bytes, size_t size, Fault *fault)
{
    reader->upload_bytes += size;
    if (!check_size(reader, reader->upload_bytes, "", fault))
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
    return !reader->parser || PARSERS[reader->options.format]->finish(reader->parser, fault);
}

static bool finish_hash(EVP_MD_CTX *hash, char hexadecimal[64], Fault *fault)
{
    static const char DIGITS[] = "0123456789abcdef";
    unsigned char digest[32];
    if (!EVP_DigestFinal(hash, digest, NULL))
        return hash_failed(fault);
    for (size_t b = 0; b < sizeof digest; b++) {
        hexadecimal[2 * b] = DIGITS[digest[b] >> 4];
        hexadecimal[2 * b + 1] = DIGITS[digest[b] & 15];
    }
    return true;
}

Dataset *dataset_reader_finish(DatasetReader *reader, Fault *fault)
{
    if (!finish_text(reader, fault))
        return NULL;
    Summary upload = {.format = reader->options.format, .upload_bytes = reader->upload_bytes};
    if (reader->hash && !finish_hash(reader->hash, upload.sha256, fault))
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
