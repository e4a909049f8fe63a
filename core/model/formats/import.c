#include "core/model/formats/import.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/model/formats/liblinear.h"
#include "core/model/formats/libsvm.h"

#define STEP_BYTES (1 << 20)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static size_t stream_size(FILE *in)
{
    long size = fseek(in, 0, SEEK_END) == 0 ? ftell(in) : 0;
    return fseek(in, 0, SEEK_SET) == 0 ? (size_t)MAX(size, 0) : 0;
}

static GBytes *read_whole(FILE *in, const Pace *pace, Fault *fault)
{
    size_t size = stream_size(in), work = 0;
    g_autofree char *bytes = TRY_ARRAY(char, size, fault);
    if (!bytes)
        return NULL;
    for (size_t done = 0; done < size; done += STEP_BYTES) {
        size_t step = MIN(size - done, STEP_BYTES);
        if ((fread(bytes + done, 1, step, in) != step &&
             !fault_errno(fault, "cannot read the model")) ||
            !pace_after(pace, &work, step, fault))
            return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

/* The last takes any start. */
static const ImportFormat FORMATS[] = {
    {"svmpool", MODEL_MAGIC, stream_size, read_whole},
    {"liblinear", LIBLINEAR_FIRST_KEY, libsvm_import_memory, liblinear_import},
    {"libsvm", "", libsvm_import_memory, libsvm_import},
};

const ImportFormat *import_format_named(const char *name)
{
    for (size_t f = 0; f < G_N_ELEMENTS(FORMATS); f++)
        if (g_ascii_strcasecmp(name, FORMATS[f].name) == 0)
            return &FORMATS[f];
    return NULL;
}

const ImportFormat *import_format_of(FILE *in)
{
    char first[32];
    first[fread(first, 1, sizeof first - 1, in)] = '\0';
    rewind(in);
    const char *start =
        first + (g_str_has_prefix(first, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    const ImportFormat *format = FORMATS;
    while (!g_str_has_prefix(start, format->start))
        format++;
    return format;
}

GBytes *import_bytes(const void *file, size_t size, Fault *fault)
{
    /* Under GCC 10's sanitizers, fmemopen() refuses a size of 0. */
    FILE *in = size ? fmemopen((void *)file, size, "r") : fopen("/dev/null", "re");
    if (!in) {
        fault_no_memory(fault);
        return NULL;
    }
    GBytes *bytes = import_format_of(in)->read(in, &(Pace){0}, fault);
    fclose(in);
    return bytes;
}
