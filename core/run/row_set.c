#include "core/run/row_set.h"

#include "core/model/memory.h"
#include "core/model/model.h"
#include "core/solver/random.h"

void sample_clear(Sample *sample)
{
    g_free(sample->rows);
    g_free(sample->class_start);
    *sample = (Sample){0};
}

static bool sample_allocate(Sample *sample, size_t classes, const size_t *dealing_order,
                            size_t rows, Fault *fault)
{
    *sample = (Sample){0, TRY_ARRAY(uint32_t, rows, fault), classes, g_new0(uint64_t, classes + 1),
                       dealing_order};
    return sample->rows;
}

bool sample_all(Sample *sample, const Classes *classes, const JobSpec *spec, const Dataset *train,
                Fault *fault)
{
    if (!sample_allocate(sample, classes->count, classes->dealing_order, classes->total_rows,
                         fault))
        return false;
    sample->count = classes->total_rows;
    /* Each class's end starts where the class does, and moves up as the rows come. */
    uint64_t *end = sample->class_start + 1;
    for (size_t c = 1; c < classes->count; c++)
        end[c] = end[c - 1] + classes->rows[c - 1];

    g_autoptr(LabelIndex) index =
        svm_is_classifier(spec->type) ? label_index_new(classes->value, classes->count) : NULL;
    for (size_t row = 0; row < train->x.rows; row++) {
        size_t c = index ? label_index_find(index, train->y[row]) : 0;
        if (c < classes->count && row_weight(train, row) > 0)
            sample->rows[end[c]++] = row;
    }
    return true;
}

double sample_class_mass(const Sample *sample, const Dataset *train, size_t class)
{
    if (!train->weight)
        return sample_class_size(sample, class);
    double mass = 0;
    for (size_t i = sample->class_start[class]; i < sample->class_start[class + 1]; i++)
        mass += train->weight[sample->rows[i]];
    return mass;
}

static void shuffle_classes(const Sample *sample, uint32_t *fold, uint64_t seed)
{
    Random random = {seed};
    for (size_t turn = 0; turn < sample->classes; turn++) {
        size_t c = sample->dealing_order[turn], first = sample->class_start[c];
        for (size_t i = first; i < sample->class_start[c + 1]; i++) {
            size_t other = first + random_below(&random, i - first + 1);
            uint32_t moved = fold[other];
            fold[other] = fold[i];
            fold[i] = moved;
        }
    }
}

uint32_t *sample_deal(const Sample *sample, size_t folds, uint64_t seed, Fault *fault)
{
    uint32_t *fold = TRY_ZEROS(uint32_t, sample->count, fault);
    if (!fold)
        return NULL;
    for (size_t turn = 0, dealt = 0; turn < sample->classes; turn++) {
        size_t c = sample->dealing_order[turn];
        for (size_t i = sample->class_start[c]; i < sample->class_start[c + 1]; i++)
            fold[i] = dealt++ % folds;
    }
    shuffle_classes(sample, fold, seed);
    return fold;
}

bool sample_split(const Sample *sample, const uint32_t *fold, size_t index, Sample *held,
                  Sample *rest, Fault *fault)
{
    if (!sample_allocate(held, sample->classes, sample->dealing_order, sample->count, fault) ||
        !sample_allocate(rest, sample->classes, sample->dealing_order, sample->count, fault))
        return false;
    for (size_t c = 0; c < sample->classes; c++) {
        for (size_t i = sample->class_start[c]; i < sample->class_start[c + 1]; i++) {
            Sample *side = fold[i] == index ? held : rest;
            side->rows[side->count++] = sample->rows[i];
        }
        held->class_start[c + 1] = held->count;
        rest->class_start[c + 1] = rest->count;
    }
    return true;
}

uint64_t *holdout_sizes(const Classes *classes, double share)
{
    uint64_t *sizes = g_new0(uint64_t, classes->count);
    for (size_t turn = 0, seen = 0, taken = 0; turn < classes->count; turn++) {
        size_t c = classes->dealing_order[turn];
        seen += classes->rows[c];
        size_t due = (size_t)(share * (double)seen + 0.5) - taken;
        taken += sizes[c] = MIN(due, MAX(classes->rows[c], 1) - 1);
    }
    return sizes;
}

bool sample_hold_out(Sample *sample, Sample *holdout, const Classes *classes, const JobSpec *spec,
                     Fault *fault)
{
    if (spec->holdout == 0)
        return true;
    g_autofree uint32_t *held = TRY_ZEROS(uint32_t, sample->count, fault);
    if (!held)
        return false;
    g_autofree uint64_t *sizes = holdout_sizes(classes, spec->holdout);
    for (size_t c = 0; c < sample->classes; c++)
        for (size_t i = 1; i <= sizes[c]; i++)
            held[sample->class_start[c] + i] = true;
    shuffle_classes(sample, held, ~(uint64_t)spec->seed);
    g_auto(Sample) all = *sample;
    *sample = (Sample){0};
    return sample_split(&all, held, true, holdout, sample, fault);
}

ScalerInput sample_scaler_input(const Sample *sample, const JobSpec *spec, const Dataset *train)
{
    /* RBF sees only differences, and a linear machine's bias absorbs a shift. One-class, though,
     * measures from the origin. */
    AccelKernelType kernel = spec->kernel.type;
    bool invariant = kernel == ACCEL_RBF || (kernel == ACCEL_LINEAR && spec->type != SVM_ONE_CLASS);
    return (ScalerInput){.x = &train->x,
                         .rows = sample->rows,
                         .count = sample->count,
                         .weight = train->weight,
                         .shift_matters = !invariant,
                         .seeks_novelty = spec->type == SVM_ONE_CLASS || spec->type == SVM_KMEANS};
}
