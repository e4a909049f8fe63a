#include "core/run/row_set.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/model/model.h"
#include "core/run/anomalies.h"

void row_set_clear(RowSet *set)
{
    g_free(set->rows);
    g_free(set->class_start);
    *set = (RowSet){0};
}

bool row_set_allocate(RowSet *set, size_t classes, const size_t *fold_order, size_t rows,
                      Fault *fault)
{
    *set = (RowSet){0, TRY_ARRAY(uint32_t, rows, fault), classes, g_new0(uint64_t, classes + 1),
                    .fold_order = fold_order};
    return set->rows;
}

bool row_set_all(RowSet *set, const Classes *classes, const JobSpec *spec, const Dataset *train,
                 Fault *fault)
{
    if (!row_set_allocate(set, classes->count, classes->fold_order, classes->total_rows, fault))
        return false;
    set->count = classes->total_rows;
    /* Each class's end starts where the class does, and moves up as the rows come. */
    uint64_t *end = set->class_start + 1;
    for (size_t c = 1; c < classes->count; c++)
        end[c] = end[c - 1] + classes->rows[c - 1];

    g_autoptr(LabelIndex) index =
        svm_is_classifier(spec->type) ? label_index_new(classes->value, classes->count) : NULL;
    double anomaly = anomaly_label(spec, train);
    for (size_t row = 0; row < train->x.rows; row++) {
        size_t c = index ? label_index_find(index, train->y[row])
                         : !isnan(anomaly) && train->y[row] == anomaly;
        if (c < classes->count && row_weight(train, row) > 0)
            set->rows[end[c]++] = row;
    }
    return true;
}

bool row_set_first_class(const RowSet *set, RowSet *first, Fault *fault)
{
    size_t count = row_set_class_size(set, 0);
    if (!row_set_allocate(first, set->classes, set->fold_order, count, fault))
        return false;
    memcpy(first->rows, set->rows, count * sizeof *set->rows);
    first->count = count;
    for (size_t c = 1; c <= set->classes; c++)
        first->class_start[c] = count;
    return true;
}

double row_set_class_mass(const RowSet *set, const Dataset *train, size_t class)
{
    if (!train->weight)
        return row_set_class_size(set, class);
    double mass = 0;
    for (size_t i = set->class_start[class]; i < set->class_start[class + 1]; i++)
        mass += train->weight[set->rows[i]];
    return mass;
}

static void shuffle_classes(const RowSet *set, uint32_t *fold, uint64_t seed)
{
    Random random = {seed};
    for (size_t turn = 0; turn < set->classes; turn++) {
        size_t c = set->fold_order[turn], first = set->class_start[c];
        for (size_t i = first; i < set->class_start[c + 1]; i++) {
            size_t other = first + random_below(&random, i - first + 1);
            uint32_t moved = fold[other];
            fold[other] = fold[i];
            fold[i] = moved;
        }
    }
}

uint32_t *assign_folds(const RowSet *set, size_t folds, uint64_t seed, Fault *fault)
{
    uint32_t *fold = TRY_ZEROS(uint32_t, set->count, fault);
    if (!fold)
        return NULL;
    for (size_t turn = 0, assigned = 0; turn < set->classes; turn++) {
        size_t c = set->fold_order[turn];
        for (size_t i = set->class_start[c]; i < set->class_start[c + 1]; i++)
            fold[i] = assigned++ % folds;
    }
    shuffle_classes(set, fold, seed);
    return fold;
}

bool row_set_split(const RowSet *set, const uint32_t *fold, size_t index, RowSet *held,
                   RowSet *rest, Fault *fault)
{
    if (!row_set_allocate(held, set->classes, set->fold_order, set->count, fault) ||
        !row_set_allocate(rest, set->classes, set->fold_order, set->count, fault))
        return false;
    for (size_t c = 0; c < set->classes; c++) {
        for (size_t i = set->class_start[c]; i < set->class_start[c + 1]; i++) {
            RowSet *side = fold[i] == index ? held : rest;
            if (fold[i] != SIDE_NEITHER)
                side->rows[side->count++] = set->rows[i];
        }
        held->class_start[c + 1] = held->count;
        rest->class_start[c + 1] = rest->count;
    }
    return true;
}

ScalerInput row_set_scaler_input(const RowSet *set, const JobSpec *spec, const Dataset *train)
{
    /* RBF sees only differences, and a linear model's bias absorbs a shift. One-class, though,
     * measures from the origin. */
    AccelKernelType kernel = spec->kernel.type;
    bool invariant = KERNEL_FUNCTIONS[kernel].shift_invariant ||
                     (kernel == ACCEL_LINEAR && spec->type != SVM_ONE_CLASS);
    return (ScalerInput){.x = &train->x,
                         .rows = set->rows,
                         .count = set->count,
                         .weight = train->weight,
                         .shift_matters = !invariant,
                         .extrapolates =
                             kernel == ACCEL_LINEAR && invariant && spec->type != SVM_KMEANS,
                         .seeks_novelty = spec->type == SVM_ONE_CLASS || spec->type == SVM_KMEANS};
}
