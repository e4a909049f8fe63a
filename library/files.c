/* Models as bytes and as files. */
#include "library/files.h"

#include "core/model/formats/export.h"
#include "core/model/formats/import.h"
#include "library/call.h"
#include "library/model.h"

typedef struct {
    char *bytes;
    size_t size;
    size_t capacity;
} Buffer;

static bool append(void *context, const void *bytes, size_t size, Fault *fault)
{
    Buffer *buffer = context;
    if (!buffer->bytes || size > buffer->capacity - buffer->size) {
        buffer->capacity = 2 * buffer->size + size + 1;
        char *grown = realloc(buffer->bytes, buffer->capacity);
        if (!grown)
            return fault_no_memory(fault);
        buffer->bytes = grown;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

static bool to_text(const Model *model, Buffer *buffer, Fault *fault)
{
    return LIBSVM_FORMAT.check(model, fault) &&
           LIBSVM_FORMAT.write(model, &(Sink){append, buffer}, fault);
}

static bool to_bytes(const SvmpoolModel *model, SvmpoolFormat format, Buffer *buffer, Fault *fault)
{
    if (!check_given(model, "the model", fault))
        return false;
    if (format == SVMPOOL_LIBSVM)
        return to_text(model->opened, buffer, fault);
    if (format != SVMPOOL_NATIVE)
        return fault_set(fault, ERR_USAGE, "the format is unknown");
    GBytes *bytes = model_bytes(model->opened);
    return append(buffer, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), fault);
}

void *svmpool_model_to_bytes(const SvmpoolModel *model, SvmpoolFormat format, size_t *size,
                             SvmpoolError *error)
{
    Fault fault;
    Buffer buffer = {0};
    if (!check_given(size, "size", &fault) || !to_bytes(model, format, &buffer, &fault)) {
        free(buffer.bytes);
        error_from_fault(error, &fault);
        return NULL;
    }
    *size = buffer.size;
    return buffer.bytes;
}

/* The bytes are made first, so that a model which the format cannot hold leaves the file alone. */
static bool write_file(const char *path, const Buffer *buffer, Fault *fault)
{
    if (!check_given(path, "the path", fault))
        return false;
    FILE *out = fopen(path, "we");
    if (!out)
        return fault_errno(fault, "cannot create %s", path);
    bool written = fwrite(buffer->bytes, 1, buffer->size, out) == buffer->size;
    return (fclose(out) == 0 && written) || fault_errno(fault, "cannot write %s", path);
}

bool libsvm_save(const Model *model, const char *path, Fault *fault)
{
    Buffer buffer = {0};
    bool saved = to_text(model, &buffer, fault) && write_file(path, &buffer, fault);
    free(buffer.bytes);
    return saved;
}

bool svmpool_model_save(const SvmpoolModel *model, SvmpoolFormat format, const char *path,
                        SvmpoolError *error)
{
    Fault fault;
    Buffer buffer = {0};
    bool saved = to_bytes(model, format, &buffer, &fault) && write_file(path, &buffer, &fault);
    free(buffer.bytes);
    if (!saved)
        error_from_fault(error, &fault);
    return saved;
}

static SvmpoolModel *from_bytes(const void *file, size_t size, Fault *fault)
{
    g_autoptr(GBytes) bytes = check_headroom(fault) ? import_bytes(file, size, fault) : NULL;
    return bytes ? public_model_open(bytes, fault) : NULL;
}

SvmpoolModel *svmpool_model_from_bytes(const void *bytes, size_t size, SvmpoolError *error)
{
    Fault fault;
    SvmpoolModel *model =
        check_given(bytes, "bytes", &fault) ? from_bytes(bytes, size, &fault) : NULL;
    if (!model)
        error_from_fault(error, &fault);
    return model;
}

static bool read_file(const char *path, Buffer *buffer, Fault *fault)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return fault_errno(fault, "cannot open %s", path);
    char piece[BUFSIZ];
    bool kept = true;
    for (size_t size; kept && (size = fread(piece, 1, sizeof piece, in));)
        kept = append(buffer, piece, size, fault);
    bool whole = kept && (!ferror(in) || fault_errno(fault, "cannot read %s", path));
    fclose(in);
    return whole;
}

SvmpoolModel *svmpool_model_load(const char *path, SvmpoolError *error)
{
    Fault fault;
    Buffer buffer = {0};
    bool read = check_given(path, "the path", &fault) && read_file(path, &buffer, &fault);
    SvmpoolModel *model = read ? from_bytes(buffer.bytes, buffer.size, &fault) : NULL;
    free(buffer.bytes);
    if (!model)
        error_from_fault(error, &fault);
    return model;
}
