/* The model format, which docs/models.md describes. */
#include "core/model/model.h"

#include <isa-l/crc.h>
#include <math.h>

#include "accel/host.h"
#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/data/row.h"
#include "core/model/packing.h"
#include "core/model/stored_encoder.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define VERSION 5 /* the earlier ones lack only some flags, and 1 and 2 also dense vectors */
#define MAX_COLUMNS ((uint64_t)ROW_MAX_INDEX + 1)

const char *const SVM_TYPE_NAMES[] = {"c_svc",  "nu_svc", "one_class", "epsilon_svr",
                                      "nu_svr", "kmeans", NULL};
const char *const TARGET_NAMES[] = {"none", "log", NULL};

enum {
    FLAG_DENSE = 1,
    FLAG_SOURCE_ROWS = 2,
    FLAG_PROBABILITY = 4,
    FLAG_DENSITY_MARKS = 8,
    FLAG_RANGES = 16,
    FLAG_POSITIVE_FIRST = 32,
    FLAG_POSITIVE_SECOND = 64,
    FLAG_REVERSED = 128,
    FLAG_WEIGHTS = 256,
    FLAG_HINGE = 512,
    FLAG_LOG_TARGET = 1024,
    FLAG_FINGERPRINTS = 2048,
    FLAG_SUMS = 4096,
    ALL_FLAGS = 8191,
};

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t checksum; /* CRC-32 of all that follows */
    uint32_t type;
    uint32_t kernel;
    uint32_t degree;
    uint32_t scale;
    uint32_t base;
    uint32_t flags;
    double gamma;
    double coef0;
    uint64_t features;
    uint64_t classes;
    uint64_t vectors;
    uint64_t scaled_columns;
    uint64_t name_bytes;
    uint64_t table_bytes;
} Header;

struct ModelStorage {
    GBytes *bytes;
    Matrix vectors;
    double *coef;
    const char **names;
    Table *table;
    GMutex lock; /* guards the making of `decider` */
    Decider *decider;
    size_t memory;
};

static uint32_t checksum_of(const uint8_t *bytes, size_t size)
{
    return crc32_gzip_refl(0, bytes + offsetof(Header, type), size - offsetof(Header, type));
}

static uint32_t flags_of(const Model *draft)
{
    return (draft->dense ? FLAG_DENSE : 0) | (draft->source_row ? FLAG_SOURCE_ROWS : 0) |
           (draft->prob_a ? FLAG_PROBABILITY : 0) |
           (draft->density_marks ? FLAG_DENSITY_MARKS : 0) |
           (draft->target == TARGET_LOG ? FLAG_LOG_TARGET : 0) |
           (draft->range_count ? FLAG_RANGES : 0) | (draft->fingerprints ? FLAG_FINGERPRINTS : 0) |
           (draft->labels.positive == POSITIVE_FIRST ? FLAG_POSITIVE_FIRST : 0) |
           (draft->labels.positive == POSITIVE_SECOND ? FLAG_POSITIVE_SECOND : 0) |
           (draft->labels.reversed ? FLAG_REVERSED : 0) |
           (draft->functions.weights ? FLAG_WEIGHTS : 0) | (draft->hinge ? FLAG_HINGE : 0) |
           (draft->sums ? FLAG_SUMS : 0);
}

static Header header_of(const Model *draft)
{
    const DecisionFunctions *functions = &draft->functions;
    Header header = {
        .magic = MODEL_MAGIC,
        .version = VERSION,
        .type = draft->type,
        .kernel = functions->kernel.type,
        .degree = functions->kernel.degree,
        .scale = draft->scaler.method,
        .base = draft->base,
        .flags = flags_of(draft),
        .gamma = functions->kernel.gamma,
        .coef0 = functions->kernel.coef0,
        .features = draft->features,
        .classes = functions->classes,
        .vectors = functions->vectors.rows,
        .scaled_columns = draft->scaler.count,
    };
    for (size_t c = 0; draft->labels.name && c < draft->labels.count; c++)
        header.name_bytes += strlen(draft->labels.name[c]) + 1;
    return header;
}

static uint8_t *put_labels(uint8_t *out, const Labels *labels, size_t name_bytes)
{
    double *value = (double *)out;
    for (size_t c = 0; c < labels->count; c++)
        value[c] = labels->name ? (double)c : labels->value[c];
    out = section_end(out, labels->count * sizeof *value);

    char *next = (char *)out;
    for (size_t c = 0; labels->name && c < labels->count; c++)
        next = stpcpy(next, labels->name[c]) + 1;
    return section_end(out, name_bytes);
}

static uint8_t *put_arrays(uint8_t *out, const Model *draft, const Header *header)
{
    const Scaler *scaler = &draft->scaler;
    size_t pairs = function_count(&draft->functions);
    out = section_put(out, draft->functions.class_start, header->classes + 1, sizeof(uint64_t));
    out = section_put(out, draft->functions.rho, pairs, sizeof(double));
    out = put_labels(out, &draft->labels, header->name_bytes);
    out = section_put(out, draft->prob_a, draft->prob_a ? pairs : 0, sizeof(double));
    out = section_put(out, draft->prob_b, draft->prob_b ? pairs : 0, sizeof(double));
    out = section_put(out, draft->density_marks, draft->density_marks ? MODEL_DENSITY_MARKS : 0,
                      sizeof(double));
    out =
        section_put(out, &(uint64_t){draft->range_count}, draft->range_count > 0, sizeof(uint64_t));
    out = section_put(out, draft->ranges, draft->range_count, sizeof(ColumnRange));
    out = section_put(out, scaler->column, scaler->count, sizeof(uint32_t));
    out = section_put(out, scaler->shift, scaler->count, sizeof(double));
    out = section_put(out, scaler->factor, scaler->count, sizeof(double));
    return section_put(out, draft->source_row, draft->source_row ? header->vectors : 0,
                       sizeof(uint32_t));
}

static uint8_t *put_fingerprints(uint8_t *out, const Model *draft)
{
    if (!draft->fingerprints)
        return out;
    out = section_put(out, &(uint64_t){draft->fingerprint_count}, 1, sizeof(uint64_t));
    out = section_put(out, draft->fingerprints, draft->fingerprint_count, sizeof(uint32_t));
    return section_put(out, draft->sums, draft->sums ? draft->fingerprint_count : 0, sizeof(float));
}

static size_t arrays_bound(const Model *draft, const Header *header)
{
    size_t words = 2 * header->classes + 1 + 3 * function_count(&draft->functions) +
                   3 * header->scaled_columns + header->vectors + MODEL_DENSITY_MARKS + 2;
    return words * sizeof(double) + draft->range_count * sizeof(ColumnRange) +
           section_padded(header->name_bytes) +
           section_padded(draft->fingerprint_count * sizeof(uint32_t)) +
           section_padded(draft->fingerprint_count * sizeof(float));
}

GBytes *model_encode(const Model *draft, const AccelMatrix *source, unsigned threads, Fault *fault)
{
    Header header = header_of(draft);
    g_autofree char *table = draft->table ? json_dumps(draft->table->json, JSON_COMPACT) : NULL;
    header.table_bytes = table ? strlen(table) : 0;
    size_t table_bound = section_padded(header.table_bytes) + stored_encoder_bound(&draft->encoder);
    RowSelection vectors = {source ? source : &draft->functions.vectors,
                            source ? draft->source_row : NULL, header.vectors, threads};
    size_t coefficients = coefficient_count(&draft->functions);
    size_t bound = sizeof header + table_bound + arrays_bound(draft, &header) +
                   packed_numbers_bound(coefficients) + packed_rows_bound(&vectors);
    uint8_t *bytes = BIG_ARRAY(uint8_t, bound);
    if (!bytes) {
        fault_no_memory(fault);
        return NULL;
    }

    uint8_t *end = section_put(bytes, &header, 1, sizeof header);
    end = stored_encoder_put(section_put(end, table, header.table_bytes, 1), &draft->encoder);
    end = put_fingerprints(put_arrays(end, draft, &header), draft);
    end = pack_numbers(end, draft->functions.coef, coefficients);
    end = pack_rows(end, &vectors);
    size_t size = end - bytes;
    ((Header *)bytes)->checksum = checksum_of(bytes, size);
    return g_bytes_new_take(g_realloc(bytes, size), size);
}

static bool header_is_sound(const Header *header)
{
    size_t most_classes = svm_is_classifier(header->type) ? MODEL_MAX_CLASSES : 2;
    return header->type <= SVM_KMEANS && header->kernel < KERNEL_FUNCTION_COUNT &&
           header->scale < SCALE_AUTO && header->base <= 1 && header->flags <= ALL_FLAGS &&
           isfinite(header->gamma) && isfinite(header->coef0) &&
           (header->kernel != ACCEL_RBF || header->gamma >= 0) &&
           header->features <= MAX_COLUMNS - header->base && header->classes >= 2 &&
           header->classes <= most_classes && header->vectors <= UINT32_MAX &&
           (header->type != SVM_KMEANS || header->vectors > 0) &&
           !(header->flags &
             (header->type == SVM_ONE_CLASS ? FLAG_PROBABILITY : FLAG_DENSITY_MARKS)) &&
           (svm_is_regression(header->type) || !(header->flags & FLAG_LOG_TARGET)) &&
           !(header->classes > 2 && header->flags & FLAG_REVERSED);
}

static const Header *read_header(SectionReader *reader, Fault *fault)
{
    SectionReader whole = *reader;
    const Header *header = whole.left % 8 ? NULL : section_take(reader, 1, sizeof *header);
    if (!header || memcmp(header->magic, MODEL_MAGIC, sizeof header->magic) != 0)
        fault_corrupt_model(fault, "size or signature");
    else if (header->version < 1 || header->version > VERSION)
        fault_set(fault, ERR_MODEL_VERSION,
                  "the model has format %u, and this svmpool reads up to format %d",
                  header->version, VERSION);
    else if (header->checksum != checksum_of(whole.next, whole.left))
        fault_corrupt_model(fault, "checksum");
    else if (!header_is_sound(header))
        fault_corrupt_model(fault, "header");
    else
        return header;
    return NULL;
}

static bool read_table(Model *model, const Header *header, SectionReader *reader, Fault *fault)
{
    if (!header->table_bytes)
        return true;
    const char *text = section_take(reader, header->table_bytes, 1);
    if (!text)
        return fault_corrupt_model(fault, "length");
    model->storage->memory += table_parse_memory(text, header->table_bytes);
    model->table = model->storage->table = table_parse(text, header->table_bytes, fault);
    return model->table || (fault->error == ERR_BAD_TABLE && fault_corrupt_model(fault, "tables"));
}

static bool read_encoder(Model *model, const Header *header, SectionReader *reader)
{
    if (!model->table)
        return true;
    if (model->table->count != model->features || model->base != 1 ||
        header->kernel == ACCEL_PRECOMPUTED)
        return false;
    return stored_encoder_take(&model->encoder, model->table, reader);
}

static bool read_classes(Model *model, const Header *header, SectionReader *reader)
{
    const uint64_t *start = section_take(reader, header->classes + 1, sizeof *start);
    if (!start || start[0] != 0 || start[header->classes] != header->vectors)
        return false;
    for (size_t c = 0; c < header->classes; c++)
        if (start[c] > start[c + 1])
            return false;
    model->functions.class_start = start;
    model->functions.rho = take_finite(reader, function_count(&model->functions));
    return model->functions.rho;
}

static bool read_labels(Model *model, const Header *header, SectionReader *reader)
{
    Labels *labels = &model->labels;
    labels->count =
        svm_is_regression(model->type) || model->type == SVM_KMEANS ? 0 : header->classes;
    labels->value = take_finite(reader, labels->count);
    labels->reversed = header->flags & FLAG_REVERSED;
    if (header->flags & (FLAG_POSITIVE_FIRST | FLAG_POSITIVE_SECOND))
        labels->positive = header->flags & FLAG_POSITIVE_FIRST ? POSITIVE_FIRST : POSITIVE_SECOND;
    const char *next = section_take(reader, header->name_bytes, 1);
    if (!labels->value || !next || !labels_distinct(labels))
        return false;
    if (!header->name_bytes)
        return true;

    const char *end = next + header->name_bytes;
    labels->name = model->storage->names = g_new(const char *, labels->count);
    for (size_t c = 0; c < labels->count; c++) {
        const char *nul = memchr(next, 0, end - next);
        if (!nul || !g_utf8_validate(next, -1, NULL) || labels->value[c] != (double)c)
            return false;
        model->storage->names[c] = next;
        next = nul + 1;
    }
    return next == end;
}

static bool read_probability(Model *model, const Header *header, SectionReader *reader)
{
    if (header->flags & FLAG_DENSITY_MARKS) {
        model->density_marks = take_finite(reader, MODEL_DENSITY_MARKS);
        return model->density_marks;
    }
    if (!(header->flags & FLAG_PROBABILITY))
        return true;
    model->prob_a = take_finite(reader, function_count(&model->functions));
    if (!svm_is_classifier(model->type))
        return model->prob_a;
    model->prob_b = take_finite(reader, function_count(&model->functions));
    return model->prob_a && model->prob_b;
}

static bool read_ranges(Model *model, const Header *header, SectionReader *reader)
{
    if (!(header->flags & FLAG_RANGES))
        return true;
    const uint64_t *count = section_take(reader, 1, sizeof *count);
    model->ranges = count ? section_take(reader, *count, sizeof *model->ranges) : NULL;
    model->range_count = model->ranges ? *count : 0;
    for (size_t r = 0; r < model->range_count; r++)
        if (model->ranges[r].column - model->base >= model->features)
            return false;
    return model->ranges;
}

static bool read_scaler(Model *model, const Header *header, SectionReader *reader)
{
    Scaler *scaler = &model->scaler;
    scaler->method = header->scale;
    scaler->count = header->scaled_columns;
    scaler->column = section_take(reader, scaler->count, sizeof *scaler->column);
    scaler->shift = take_finite(reader, scaler->count);
    scaler->factor = take_finite(reader, scaler->count);
    if (!scaler->column || !scaler->shift || !scaler->factor)
        return false;
    for (size_t c = 0; c < scaler->count; c++)
        if (scaler->column[c] >= model_columns(model) ||
            (c && scaler->column[c] <= scaler->column[c - 1]))
            return false;
    return scaler->method != SCALE_NONE || !scaler->count;
}

static bool read_source_rows(Model *model, const Header *header, SectionReader *reader)
{
    if (!(header->flags & FLAG_SOURCE_ROWS))
        return true;
    model->source_row = section_take(reader, header->vectors, sizeof *model->source_row);
    return model->source_row;
}

static bool read_fingerprints(Model *model, const Header *header, SectionReader *reader)
{
    if (!(header->flags & FLAG_FINGERPRINTS))
        return true;
    const uint64_t *count = section_take(reader, 1, sizeof *count);
    const uint32_t *fingerprints = count ? section_take(reader, *count, sizeof(uint32_t)) : NULL;
    if (fingerprints && header->version > 4) { /* that version's are of another hash */
        model->fingerprints = fingerprints;
        model->fingerprint_count = *count;
    }
    return fingerprints;
}

static bool read_sums(Model *model, const Header *header, SectionReader *reader)
{
    if (!(header->flags & FLAG_SUMS))
        return true;
    model->sums = section_take(reader, model->fingerprint_count, sizeof *model->sums);
    return model->sums && model->fingerprints && header->classes == 2 &&
           header->kernel != ACCEL_PRECOMPUTED;
}

uint32_t row_serial(const AccelMatrix *x, size_t row)
{
    double serial = row_value(x, row, 0);
    return serial >= 1 && serial < (double)x->columns && serial == trunc(serial) ? serial : 0;
}

static bool read_vectors(Model *model, const Header *header, SectionReader *reader, Fault *fault)
{
    ModelStorage *storage = model->storage;
    storage->coef = unpack_numbers(reader, coefficient_count(&model->functions), fault);
    if (!storage->coef ||
        !unpack_rows(reader, header->vectors, model_columns(model), &storage->vectors, fault))
        return false;
    model->functions.coef = storage->coef;
    model->functions.vectors = matrix_view(&storage->vectors);
    for (size_t v = 0; header->kernel == ACCEL_PRECOMPUTED && v < header->vectors; v++)
        if (!row_serial(&model->functions.vectors, v))
            return fault_corrupt_model(fault, "serial number");
    return true;
}

static bool weights_are_sound(const Model *model)
{
    const DecisionFunctions *functions = &model->functions;
    bool sound = functions->kernel.type == ACCEL_LINEAR &&
                 (model->type == SVM_C_SVC || model->type == SVM_EPSILON_SVR) &&
                 functions->vectors.rows == function_count(functions);
    for (size_t v = 0; sound && v < functions->vectors.rows; v++)
        sound = functions->coef[v] == 1 && functions->class_start[v + 1] == v + 1;
    return sound;
}

/* `reader` stands before the vectors, which are not yet unpacked. */
static size_t memory_once_open(const Model *model, const Header *header, SectionReader reader)
{
    size_t coefficients = coefficient_count(&model->functions);
    UnpackedSize vectors = unpacked_size_after(reader, coefficients);
    DecisionFunctions shape = model->functions;
    shape.vectors.columns = model_columns(model);
    return g_bytes_get_size(model->storage->bytes) + stored_encoder_memory(&model->encoder) +
           (coefficients + header->vectors) * sizeof(double) + vectors.bytes +
           (model->type == SVM_KMEANS ? 0 : decider_memory(&shape, vectors.entries));
}

static bool read_model(Model *model, const Allowance *memory, Fault *fault)
{
    SectionReader reader;
    reader.next = g_bytes_get_data(model->storage->bytes, &reader.left);
    const Header *header = read_header(&reader, fault);
    if (!header)
        return false;
    model->type = header->type;
    model->functions.kernel =
        (AccelKernel){header->kernel, header->degree, header->gamma, header->coef0};
    model->functions.classes = header->classes;
    model->functions.vectors.rows = header->vectors;
    model->functions.weights = header->flags & FLAG_WEIGHTS;
    model->hinge = header->flags & FLAG_HINGE;
    model->base = header->base;
    model->features = header->features;
    model->dense = header->flags & FLAG_DENSE;
    model->target = header->flags & FLAG_LOG_TARGET ? TARGET_LOG : TARGET_NONE;

    if (!read_table(model, header, &reader, fault))
        return false;
    if (!read_encoder(model, header, &reader) || !read_classes(model, header, &reader) ||
        !read_labels(model, header, &reader) || !read_probability(model, header, &reader) ||
        !read_ranges(model, header, &reader) || !read_scaler(model, header, &reader) ||
        !read_source_rows(model, header, &reader) || !read_fingerprints(model, header, &reader) ||
        !read_sums(model, header, &reader))
        return fault_corrupt_model(fault, "tables");
    model->storage->memory += memory_once_open(model, header, reader);
    if (!allowance_ask(memory, model->storage->memory, fault) ||
        !stored_encoder_index(&model->encoder, fault))
        return false;
    return read_vectors(model, header, &reader, fault) &&
           (!model->functions.weights || weights_are_sound(model) ||
            fault_corrupt_model(fault, "weights")) &&
           (!reader.left || fault_corrupt_model(fault, "length"));
}

Model *model_open(GBytes *bytes, Fault *fault)
{
    return model_open_within(bytes, NULL, fault);
}

Model *model_open_within(GBytes *bytes, const Allowance *memory, Fault *fault)
{
    g_autoptr(Model) model = g_new0(Model, 1);
    model->storage = g_new0(ModelStorage, 1);
    g_mutex_init(&model->storage->lock);
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    bool aligned = (uintptr_t)data % sizeof(double) == 0;
    model->storage->bytes = aligned ? g_bytes_ref(bytes) : g_bytes_new(data, size);
    return read_model(model, memory, fault) ? g_steal_pointer(&model) : NULL;
}

void model_free(Model *model)
{
    if (!model)
        return;
    ModelStorage *storage = model->storage;
    g_clear_pointer(&storage->decider, decider_free);
    g_mutex_clear(&storage->lock);
    g_free(storage->names);
    encoder_clear_vocabularies(&model->encoder);
    g_clear_pointer(&storage->table, table_free);
    g_free(storage->coef);
    matrix_clear(&storage->vectors);
    g_bytes_unref(storage->bytes);
    g_free(storage);
    g_free(model);
}

GBytes *model_bytes(const Model *model)
{
    return model->storage->bytes;
}

size_t model_memory(const Model *model)
{
    return model->storage->memory;
}

const Decider *model_decider(const Model *model, Fault *fault)
{
    ModelStorage *storage = model->storage;
    g_mutex_lock(&storage->lock);
    if (!storage->decider)
        storage->decider = decider_new(&model->functions, fault);
    const Decider *decider = storage->decider;
    g_mutex_unlock(&storage->lock);
    return decider;
}
