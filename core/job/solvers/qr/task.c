/* The file is a Header, the offset of each process's section, and the sections. Both ends are the
 * same version of svmpool, so numbers and structures are written as they lie in memory. */
#include "core/job/solvers/qr/task.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/solver/meter.h"
#include "core/wire/message.h"

#define SIGNATURE "svmpool-qr task 1 " SVMPOOL_VERSION
#define ROWS_PER_TICK 16384

typedef struct {
    char signature[48];
    uint64_t processes;
    uint64_t classes;
    QrSettings settings;
} Header;

typedef struct {
    uint64_t rows, columns, entries;
} Shape;

/* Errors stick to the file, and are looked for once, at the end. */
static void put(FILE *file, const void *items, size_t count, size_t size)
{
    if (count)
        fwrite_unlocked(items, size, count, file);
}

static bool get(FILE *file, void *items, size_t count, size_t size)
{
    return !count || fread(items, size, count, file) == count;
}

/* Writes where each row ends, then all columns, then all values. `rows` is NULL for all of x's. */
static bool put_rows(FILE *file, const AccelMatrix *x, const uint32_t *rows, size_t count,
                     const Meter *meter, Fault *fault)
{
    Shape shape = {count, x->columns, 0};
    g_autofree uint64_t *end = TRY_ARRAY(uint64_t, count, fault);
    if (!end)
        return false;
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = row_nonzeros(x, rows ? rows[i] : i);
        longest = MAX(longest, length);
        end[i] = shape.entries += length;
    }
    g_autofree uint32_t *column = TRY_ARRAY(uint32_t, longest, fault);
    g_autofree double *value = TRY_ARRAY(double, longest, fault);
    if (!column || !value)
        return false;
    put(file, &shape, 1, sizeof shape);
    put(file, end, count, sizeof *end);
    for (int values = 0; values < 2; values++) {
        for (size_t i = 0; i < count; i++) {
            size_t length = row_to_sparse(x, rows ? rows[i] : i, column, value);
            if (values)
                put(file, value, length, sizeof *value);
            else
                put(file, column, length, sizeof *column);
            if (i % ROWS_PER_TICK == 0 && !meter_tick(meter, fault))
                return false;
        }
    }
    return true;
}

static bool cut_short(Fault *fault)
{
    return fault_set(fault, ERR_BAD_TASK_FILE, "the task's file is cut short");
}

static bool get_rows(FILE *file, Matrix *x, Fault *fault)
{
    Shape shape;
    if (!get(file, &shape, 1, sizeof shape))
        return cut_short(fault);
    if (!matrix_restart(x, shape.columns, shape.rows, shape.entries, fault))
        return false;
    x->rows = shape.rows;
    x->entries = shape.entries;
    return (get(file, x->start + 1, x->rows, sizeof *x->start) &&
            get(file, x->column, x->entries, sizeof *x->column) &&
            get(file, x->value, x->entries, sizeof *x->value)) ||
           cut_short(fault);
}

bool qr_task_allocate(QrTask *task, size_t count, size_t classes, Fault *fault)
{
    QrShard *shard = &task->shard;
    shard->count = count;
    shard->classes = classes;
    shard->rows = task->rows = TRY_ARRAY(uint32_t, count, fault);
    shard->id = task->id = TRY_ARRAY(uint32_t, count, fault);
    shard->weight = task->weight = TRY_ARRAY(double, count, fault);
    shard->class_start = task->class_start = TRY_ZEROS(uint64_t, classes + 1, fault);
    return task->rows && task->id && task->weight && task->class_start;
}

void qr_task_clear(QrTask *task)
{
    matrix_clear(&task->x);
    matrix_clear(&task->landmarks);
    g_free(task->rows);
    g_free(task->id);
    g_free(task->weight);
    g_free(task->class_start);
    *task = (QrTask){0};
}

/* A process takes every `processes`-th position. */
static bool put_section(FILE *file, const QrShard *whole, unsigned process, unsigned processes,
                        const Meter *meter, Fault *fault)
{
    g_auto(QrTask) own = {0};
    if (!qr_task_allocate(&own, whole->count / processes + 1, whole->classes, fault))
        return false;
    size_t count = 0;
    for (size_t c = 0, i = process; c < whole->classes; c++) {
        for (; i < whole->class_start[c + 1]; i += processes, count++) {
            own.rows[count] = whole->rows[i];
            own.id[count] = whole->id[i];
            own.weight[count] = weight_or_one(whole->weight, i);
        }
        own.class_start[c + 1] = count;
    }
    if (!put_rows(file, &whole->landmarks, NULL, whole->landmarks.rows, meter, fault) ||
        !put_rows(file, &whole->x, own.rows, count, meter, fault))
        return false;
    put(file, own.class_start, whole->classes + 1, sizeof *own.class_start);
    put(file, own.id, count, sizeof *own.id);
    put(file, own.weight, count, sizeof *own.weight);
    return true;
}

bool qr_task_write(FILE *file, unsigned processes, const QrShard *whole, const QrSettings *settings,
                   const FitMonitor *monitor, Fault *fault)
{
    Header header = {SIGNATURE, processes, whole->classes, *settings};
    g_autofree int64_t *offset = g_new0(int64_t, processes);
    fseeko(file, sizeof header + processes * sizeof *offset, SEEK_SET);
    for (unsigned process = 0; process < processes; process++) {
        offset[process] = ftello(file);
        if (!put_section(file, whole, process, processes, &(Meter){.monitor = monitor}, fault))
            return false;
    }
    fseeko(file, 0, SEEK_SET);
    put(file, &header, 1, sizeof header);
    put(file, offset, processes, sizeof *offset);
    return (fflush(file) == 0 && !ferror(file)) ||
           fault_errno(fault, "cannot write the rows for the processes");
}

static bool get_section(QrTask *task, FILE *file, const Group *group, Fault *fault)
{
    Header header;
    int64_t offset;
    if (!get(file, &header, 1, sizeof header) ||
        strncmp(header.signature, SIGNATURE, sizeof header.signature) != 0)
        return fault_set(fault, ERR_MPI_UNAVAILABLE,
                         "the task is not from this version of svmpool (%s)", SVMPOOL_VERSION);
    if (header.processes != group->size)
        return fault_set(fault, ERR_MPI_UNAVAILABLE,
                         "the launcher made a group of %u processes, not %u", group->size,
                         (unsigned)header.processes);
    if (fseeko(file, group->self * sizeof offset, SEEK_CUR) != 0 ||
        !get(file, &offset, 1, sizeof offset) || fseeko(file, offset, SEEK_SET) != 0)
        return cut_short(fault);
    if (!get_rows(file, &task->landmarks, fault) || !get_rows(file, &task->x, fault) ||
        !qr_task_allocate(task, task->x.rows, header.classes, fault))
        return false;

    task->settings = header.settings;
    task->shard.x = matrix_view(&task->x);
    task->shard.landmarks = matrix_view(&task->landmarks);
    for (size_t row = 0; row < task->x.rows; row++)
        task->rows[row] = row;
    return (get(file, task->class_start, header.classes + 1, sizeof *task->class_start) &&
            get(file, task->id, task->x.rows, sizeof *task->id) &&
            get(file, task->weight, task->x.rows, sizeof *task->weight)) ||
           cut_short(fault);
}

bool qr_task_read(QrTask *task, const char *path, const Group *group, Fault *fault)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        fault_errno(fault, "%s cannot open %s", g_get_host_name(), path);
        return fault_advise(fault, "Set SVMPOOL_MPI_DIR to a folder that all hosts share.");
    }
    bool read = get_section(task, file, group, fault);
    fclose(file);
    return read;
}

json_t *qr_progress_json(const FitProgress *progress)
{
    return json_pack("{ss sf sI sI}", "type", "progress", "gap", progress->gap, "iterations",
                     (json_int_t)progress->iterations, "finished", (json_int_t)progress->finished);
}

FitProgress qr_progress_parse(json_t *message)
{
    return (FitProgress){.gap = json_number(message, "gap"),
                         .iterations = json_count(message, "iterations"),
                         .finished = json_count(message, "finished")};
}

/* A result's structures travel as they lie in memory too, in base64. */
static json_t *bytes_json(const void *bytes, size_t size)
{
    g_autofree char *text = g_base64_encode(bytes, size);
    return json_string(text);
}

/* For g_free(). NULL unless the text holds exactly so many bytes. */
static void *bytes_parse(json_t *text, size_t size)
{
    size_t found = 0;
    g_autofree void *bytes =
        json_string_length(text) ? g_base64_decode(json_string_value(text), &found) : NULL;
    return found == size ? g_steal_pointer(&bytes) : NULL;
}

json_t *qr_model_json(const QrModel *model)
{
    json_t *fits = json_array();
    for (size_t pair = 0; pair < model->pairs; pair++) {
        Fit fit = model->fits[pair];
        const double *coef = g_steal_pointer(&fit.coef);
        json_array_append_new(
            fits, json_pack("{so so*}", "fit", bytes_json(&fit, sizeof fit), "coef",
                            coef ? bytes_json(coef, model->rank * sizeof *coef) : NULL));
    }
    return json_pack("{ss sI so so so}", "type", "result", "rank", (json_int_t)model->rank,
                     "origin", bytes_json(model->origin, model->rank * sizeof *model->origin),
                     "report", bytes_json(&model->report, sizeof model->report), "fits", fits);
}

static bool fit_parse(Fit *fit, json_t *json, size_t rank)
{
    g_autofree Fit *sent = bytes_parse(json_object_get(json, "fit"), sizeof *sent);
    json_t *coef = json_object_get(json, "coef");
    *fit = sent ? *sent : (Fit){0};
    fit->coef = bytes_parse(coef, rank * sizeof *fit->coef);
    return sent && (fit->coef || !coef);
}

bool qr_model_parse(QrModel *model, json_t *message, Fault *fault)
{
    json_t *fits = json_object_get(message, "fits");
    g_autofree QrReport *report = bytes_parse(json_object_get(message, "report"), sizeof *report);
    model->report = report ? *report : (QrReport){0};
    model->rank = json_count(message, "rank");
    model->origin = bytes_parse(json_object_get(message, "origin"), model->rank * sizeof(uint32_t));
    model->pairs = json_array_size(fits);
    model->fits = g_new0(Fit, model->pairs);
    bool sound = report && model->origin && fits;
    for (size_t pair = 0; sound && pair < model->pairs; pair++)
        sound = fit_parse(&model->fits[pair], json_array_get(fits, pair), model->rank);
    return sound || fault_set(fault, ERR_BAD_RESULT, "the processes' result cannot be read");
}
