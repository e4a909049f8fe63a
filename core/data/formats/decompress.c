#include "core/data/formats/decompress.h"

#include <bzlib.h>
#include <glib.h>
#include <lzma.h>
#include <zlib.h>

#include "core/data/token.h"

#define XZ_MAX_MEMORY (80 << 20) /* xz -9 needs 65 MiB */
#define GZIP_WINDOW (16 + MAX_WBITS)

typedef enum {
    STEP_MORE,
    STEP_END,
    STEP_CORRUPT,
    STEP_NO_MEMORY,
    STEP_PAST_LIMIT,
} Step;

typedef union {
    z_stream gzip;
    lzma_stream xz;
    bz_stream bzip2;
} Stream;

typedef struct {
    const char *name;
    const char *magic;
    size_t memory;
    bool (*begin)(Stream *stream);
    Step (*step)(Stream *stream, Window *in, Window *out);
    void (*end)(Stream *stream);
} Codec;

struct Decompressor {
    const Codec *codec;
    Stream stream;
    bool in_stream;
};

static void advance(Window *window, size_t left)
{
    window->at += window->left - left;
    window->left = left;
}

static bool gzip_begin(Stream *stream)
{
    stream->gzip = (z_stream){0};
    return inflateInit2(&stream->gzip, GZIP_WINDOW) == Z_OK;
}

static Step gzip_step(Stream *stream, Window *in, Window *out)
{
    z_stream *gzip = &stream->gzip;
    gzip->next_in = (Bytef *)in->at;
    gzip->avail_in = in->left;
    gzip->next_out = (Bytef *)out->at;
    gzip->avail_out = out->left;
    int status = inflate(gzip, Z_NO_FLUSH);
    advance(in, gzip->avail_in);
    advance(out, gzip->avail_out);
    switch (status) {
    case Z_OK:
    case Z_BUF_ERROR:
        return STEP_MORE;
    case Z_STREAM_END:
        return STEP_END;
    case Z_MEM_ERROR:
        return STEP_NO_MEMORY;
    default:
        return STEP_CORRUPT;
    }
}

static void gzip_end(Stream *stream)
{
    inflateEnd(&stream->gzip);
}

static bool xz_begin(Stream *stream)
{
    stream->xz = (lzma_stream)LZMA_STREAM_INIT;
    return lzma_stream_decoder(&stream->xz, XZ_MAX_MEMORY, 0) == LZMA_OK;
}

static Step xz_step(Stream *stream, Window *in, Window *out)
{
    lzma_stream *xz = &stream->xz;
    xz->next_in = (const uint8_t *)in->at;
    xz->avail_in = in->left;
    xz->next_out = (uint8_t *)out->at;
    xz->avail_out = out->left;
    lzma_ret status = lzma_code(xz, LZMA_RUN);
    advance(in, xz->avail_in);
    advance(out, xz->avail_out);
    switch (status) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return STEP_MORE;
    case LZMA_STREAM_END:
        return STEP_END;
    case LZMA_MEM_ERROR:
        return STEP_NO_MEMORY;
    case LZMA_MEMLIMIT_ERROR:
        return STEP_PAST_LIMIT;
    default:
        return STEP_CORRUPT;
    }
}

static void xz_end(Stream *stream)
{
    lzma_end(&stream->xz);
}

static bool bzip2_begin(Stream *stream)
{
    stream->bzip2 = (bz_stream){0};
    return BZ2_bzDecompressInit(&stream->bzip2, 0, 0) == BZ_OK;
}

static Step bzip2_step(Stream *stream, Window *in, Window *out)
{
    bz_stream *bzip2 = &stream->bzip2;
    bzip2->next_in = in->at;
    bzip2->avail_in = in->left;
    bzip2->next_out = out->at;
    bzip2->avail_out = out->left;
    int status = BZ2_bzDecompress(bzip2);
    advance(in, bzip2->avail_in);
    advance(out, bzip2->avail_out);
    switch (status) {
    case BZ_OK:
        return STEP_MORE;
    case BZ_STREAM_END:
        return STEP_END;
    case BZ_MEM_ERROR:
        return STEP_NO_MEMORY;
    default:
        return STEP_CORRUPT;
    }
}

static void bzip2_end(Stream *stream)
{
    BZ2_bzDecompressEnd(&stream->bzip2);
}

static const Codec CODECS[] = {
    {"gzip", "\037\213", 64 << 10, gzip_begin, gzip_step, gzip_end},
    {"xz", "\3757zXZ", XZ_MAX_MEMORY, xz_begin, xz_step, xz_end},
    {"bzip2", "BZh", 4 << 20, bzip2_begin, bzip2_step, bzip2_end},
};

static const Codec *codec_of(const char *begin, const char *end)
{
    for (size_t c = 0; c < G_N_ELEMENTS(CODECS); c++)
        if (starts_with(begin, end, CODECS[c].magic))
            return &CODECS[c];
    return NULL;
}

size_t decompressor_memory(const char *begin, const char *end)
{
    const Codec *codec = codec_of(begin, end);
    return codec ? codec->memory : 0;
}

Decompressor *decompressor_new(const char *begin, const char *end)
{
    const Codec *codec = codec_of(begin, end);
    if (!codec)
        return NULL;
    Decompressor *decompressor = g_new0(Decompressor, 1);
    decompressor->codec = codec;
    return decompressor;
}

static void end_stream(Decompressor *decompressor)
{
    if (decompressor->in_stream)
        decompressor->codec->end(&decompressor->stream);
    decompressor->in_stream = false;
}

void decompressor_free(Decompressor *decompressor)
{
    if (decompressor)
        end_stream(decompressor);
    g_free(decompressor);
}

static bool refuse(const Codec *codec, Step step, Fault *fault)
{
    if (step == STEP_NO_MEMORY)
        return fault_no_memory(fault);
    if (step == STEP_PAST_LIMIT) {
        fault_set(fault, ERR_DICTIONARY_TOO_LARGE,
                  "the %s data is past the limit of %d MiB of memory to decompress it", codec->name,
                  XZ_MAX_MEMORY >> 20);
        return fault_advise(fault, "Compress it with one of the presets, from -0 to -9.");
    }
    fault_set(fault, ERR_BAD_COMPRESSION, "the %s data is damaged", codec->name);
    return fault_advise(fault, "With curl, send it with --data-binary, not -d.");
}

bool decompressor_run(Decompressor *decompressor, Window *in, Window *out, Fault *fault)
{
    const Codec *codec = decompressor->codec;
    while (out->left) {
        if (!decompressor->in_stream) {
            while (in->left && *in->at == '\0') /* padding after a stream */
                advance(in, in->left - 1);
            if (!in->left)
                break;
            if (!codec->begin(&decompressor->stream))
                return fault_no_memory(fault);
            decompressor->in_stream = true;
        }
        Step step = codec->step(&decompressor->stream, in, out);
        if (step == STEP_END)
            end_stream(decompressor);
        else if (step != STEP_MORE)
            return refuse(codec, step, fault);
        else if (!in->left)
            break;
    }
    return true;
}

bool decompressor_finish(const Decompressor *decompressor, Fault *fault)
{
    return !decompressor->in_stream ||
           fault_set(fault, ERR_BAD_COMPRESSION, "the %s data is cut off",
                     decompressor->codec->name);
}
