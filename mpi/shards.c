#include "mpi/shards.h"

#include <math.h>

#include "core/data/formats/reader.h"
#include "core/job/solvers/qr/fit.h"
#include "core/job/solvers/qr/landmarks.h"

void shards_clear(Shards *shards)
{
    qr_task_clear(&shards->task);
    g_clear_pointer(&shards->dataset, dataset_free);
    g_free(shards->label);
}

static bool read_own(Shards *shards, const char *path, Fault *fault)
{
    const Dataset *own = shards->dataset =
        dataset_read_path(path, &(DatasetOptions){.format = DATASET_LIBSVM}, fault);
    if (!own)
        return fault_prefix(fault, "%s", path);
    if (own->labels != LABELS_NUMBER || !own->class_count)
        return fault_set(fault, ERR_UNSUITABLE_LABELS,
                         "%s: a shard needs numbers as labels, and at most %d different ones", path,
                         DATASET_MAX_CLASSES);
    for (size_t c = 0; c < own->class_count; c++)
        if (own->classes[c].label != trunc(own->classes[c].label) ||
            fabs(own->classes[c].label) > INT32_MAX)
            return fault_set(fault, ERR_UNSUITABLE_LABELS,
                             "%s: a LIBSVM model holds only 32-bit integers as labels, not %g",
                             path, own->classes[c].label);
    return true;
}

/* Lists every shard's classes as they first appear, with their rows in all. */
static ClassTally *merge_classes(const Dataset *own, Group *group, size_t *count)
{
    size_t most = (size_t)group_max(group, own->class_count);
    g_autofree double *mine = g_new0(double, 2 * most);
    for (size_t c = 0; c < own->class_count; c++) {
        mine[2 * c] = own->classes[c].label;
        mine[2 * c + 1] = own->classes[c].rows;
    }
    g_autofree double *all = group_share(group, mine, 2 * most);
    ClassTally *merged = g_new0(ClassTally, group->size * most);
    *count = 0;
    for (const double *entry = all; entry < all + 2 * most * group->size; entry += 2) {
        if (!entry[1])
            continue;
        size_t c = 0;
        while (c < *count && merged[c].label != entry[0])
            c++;
        merged[c].label = entry[0];
        merged[c].rows += (uint64_t)entry[1];
        merged[c].weight += entry[1];
        merged[c].first_row = c; /* only their order counts */
        *count = MAX(*count, c + 1);
    }
    return merged;
}

static bool find_classes(Classes *classes, const Shards *shards, Group *group, const JobSpec *spec,
                         Fault *fault)
{
    size_t count;
    g_autofree ClassTally *merged = merge_classes(shards->dataset, group, &count);
    if (!classes_arrange(classes, spec, merged, count, NULL, fault))
        return false;
    if (classes->count < 2 || classes->total_rows > UINT32_MAX)
        return fault_set(fault, ERR_UNSUITABLE_SHARDS,
                         "the shards need two classes or more and under 2^32 rows, and they have "
                         "%zu and %zu",
                         classes->count, classes->total_rows);
    for (size_t c = 0; spec->class_weight.balanced && c < classes->count; c++)
        classes->weight[c] = (double)classes->total_rows / classes->count / classes->rows[c];
    return true;
}

/* Every shard has as many columns as the widest. Dense rows have to be copied for that. */
static bool widen_rows(QrTask *task, const AccelMatrix *x, size_t columns, Fault *fault)
{
    task->shard.x = *x;
    task->shard.x.columns = columns;
    if (!matrix_is_dense(x) || columns == x->columns)
        return true;
    if (!matrix_restart(&task->x, columns, x->rows, matrix_length(x), fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        matrix_append_entries(&task->x, x, row);
        matrix_end_row(&task->x);
    }
    task->shard.x = matrix_view(&task->x);
    return true;
}

static bool take_rows(Shards *shards, const Classes *classes, Group *group, Fault *fault)
{
    const Dataset *own = shards->dataset;
    QrTask *task = &shards->task;
    if (!qr_task_allocate(task, own->x.rows, classes->count, fault))
        return false;
    g_autofree double *rows = group_share(group, &(double){own->x.rows}, 1);
    size_t before = 0, count = 0;
    for (unsigned process = 0; process < group->self; process++)
        before += (size_t)rows[process];
    for (size_t c = 0; c < classes->count; c++) {
        for (size_t row = 0; row < own->x.rows; row++) {
            if (own->y[row] != classes->value[c])
                continue;
            task->rows[count] = row;
            task->id[count] = before + row;
            task->weight[count++] = classes->weight[c];
        }
        task->class_start[c + 1] = count;
    }
    task->shard.count = count;
    shards->base = group_max(group, own->base == 0) ? 0 : 1;
    return widen_rows(task, &own->x, (size_t)group_max(group, own->x.columns), fault);
}

/* Of every cell in every shard, zeros included. */
static double variance_of(const Shards *shards, Group *group, size_t features)
{
    const QrShard *shard = &shards->task.shard;
    double cells = (double)shards->rows * features, mean = 0, squares = 0;
    for (size_t i = 0; i < shard->count; i++)
        for (RowEntry entry = row_entries(&shard->x, shard->rows[i]); next_entry(&entry);)
            mean += entry.value / cells;
    group_sum(group, &mean, 1);
    for (size_t i = 0; i < shard->count; i++) {
        squares += (features - row_nonzeros(&shard->x, shard->rows[i])) * mean * mean;
        for (RowEntry entry = row_entries(&shard->x, shard->rows[i]); next_entry(&entry);)
            squares += (entry.value - mean) * (entry.value - mean);
    }
    group_sum(group, &squares, 1);
    return squares / cells;
}

static bool settle(Shards *shards, Group *group, JobSpec *spec, Fault *fault)
{
    QrTask *task = &shards->task;
    size_t columns = task->shard.x.columns, features = columns - shards->base;
    if (!features)
        return fault_set(fault, ERR_NO_FEATURES, "the shards have no features");
    if (spec->gamma_rule != GAMMA_GIVEN && kernel_takes(spec->kernel.type, TAKES_GAMMA)) {
        double variance =
            spec->gamma_rule == GAMMA_SCALE ? variance_of(shards, group, features) : 1;
        spec->kernel.gamma = variance == 0 ? 1 : 1 / (features * variance);
        spec->gamma_rule = GAMMA_GIVEN;
    }
    if (!qr_settle(spec, shards->rows, features, task->shard.classes, fault))
        return false;
    task->settings = qr_settings(spec);
    task->settings.rank = MIN(task->settings.rank, shards->rows);
    if (spec->kernel.type != ACCEL_LINEAR || features > task->settings.rank)
        return true;

    g_autofree uint32_t *all = g_new(uint32_t, features);
    for (size_t f = 0; f < features; f++)
        all[f] = shards->base + f;
    if (!qr_unit_landmarks(&task->landmarks, columns, all, features, fault))
        return false;
    task->shard.landmarks = matrix_view(&task->landmarks);
    task->settings.rank = features;
    return true;
}

bool shards_open(Shards *shards, const char *path, Group *group, JobSpec *spec, Fault *fault)
{
    g_auto(Classes) classes = {0};
    if (!read_own(shards, path, fault) || !find_classes(&classes, shards, group, spec, fault))
        return false;
    shards->rows = classes.total_rows;
    shards->label = g_memdup2(classes.value, classes.count * sizeof *classes.value);
    shards->labels = (Labels){.count = classes.count, .value = shards->label};
    return take_rows(shards, &classes, group, fault) && settle(shards, group, spec, fault);
}
