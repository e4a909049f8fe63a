#include "core/job/sample.h"

#include "core/model/memory.h"
#include "core/model/model.h"
#include "core/solver/random.h"

void classes_clear(Classes *classes)
{
    g_free(classes->rows);
    g_free(classes->weight);
    g_free(classes->value);
    g_free(classes->name);
    *classes = (Classes){0};
}

static void classes_allocate(Classes *classes, size_t count, bool named)
{
    *classes = (Classes){
        .rows = g_new0(uint64_t, count),
        .weight = g_new(double, count),
        .value = g_new(double, count),
        .name = named ? g_new(const char *, count) : NULL,
    };
    classes->labels = (Labels){.value = classes->value, .name = classes->name};
}

static void classes_add(Classes *classes, const Dataset *train, double value, uint64_t rows,
                        double weight)
{
    size_t c = classes->count++;
    classes->labels.count = classes->count;
    classes->total_rows += rows;
    classes->rows[c] = rows;
    classes->weight[c] = weight;
    classes->value[c] = value;
    if (classes->name)
        classes->name[c] = train->label_names[(size_t)value];
}

/* Every class of the dataset, whatever its rows weigh. */
static void list_classes(Classes *listed, const Dataset *train)
{
    classes_allocate(listed, train->class_count, train->labels == LABELS_TEXT);
    for (size_t c = 0; c < train->class_count; c++)
        classes_add(listed, train, train->classes[c].label, train->classes[c].rows, 1);
}

static bool apply_class_weights(Classes *listed, json_t *weights, Fault *fault)
{
    g_autofree bool *given = g_new0(bool, listed->count);
    const char *label;
    json_t *weight;
    json_object_foreach (weights, label, weight) {
        size_t c = labels_find_text(&listed->labels, label);
        if (c == listed->count)
            return job_refuse(fault, "unknown_label", "class_weight", label,
                              "no row of the dataset has the label \"%s\"", label);
        if (given[c])
            return job_refuse(fault, "invalid_parameter", "class_weight", label,
                              "the class \"%s\" is given two weights", label);
        given[c] = true;
        listed->weight[c] = json_number_value(weight);
    }
    return true;
}

/* Fills `order` with the classes that have rows of some weight, as they first appear among those,
 * and returns how many there are. */
static size_t recount_classes(Classes *listed, const Dataset *train, size_t *order)
{
    size_t found = 0;
    if (!train->weight) {
        for (; found < listed->count; found++)
            order[found] = found;
        return found;
    }
    g_autoptr(LabelIndex) index = label_index_new(listed->value, listed->count);
    for (size_t c = 0; c < listed->count; c++)
        listed->rows[c] = 0;
    for (size_t row = 0; row < train->x.rows; row++) {
        size_t c = label_index_find(index, train->y[row]);
        if (train->weight[row] > 0 && !listed->rows[c]++)
            order[found++] = c;
    }
    return found;
}

static bool find_labelled(Classes *classes, const JobSpec *spec, const Dataset *train, Fault *fault)
{
    g_auto(Classes) listed = {0};
    list_classes(&listed, train);
    if (!apply_class_weights(&listed, spec->class_weight, fault))
        return false;

    g_autofree size_t *order = g_new(size_t, listed.count);
    size_t found = recount_classes(&listed, train, order), kept = 0;
    for (size_t i = 0; i < found; i++)
        if (listed.weight[order[i]] > 0)
            order[kept++] = order[i];
    /* With the labels -1 and 1, a positive decision value means 1. */
    bool swap = kept == 2 && listed.value[order[0]] == -1 && listed.value[order[1]] == 1;

    classes_allocate(classes, kept, listed.name);
    for (size_t i = 0; i < kept; i++) {
        size_t c = order[swap ? 1 - i : i];
        classes_add(classes, train, listed.value[c], listed.rows[c], listed.weight[c]);
    }
    return true;
}

bool classes_find(Classes *classes, const JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (svm_is_classifier(spec->type))
        return find_labelled(classes, spec, train, fault);

    size_t rows = train->x.rows;
    for (size_t row = 0; train->weight && row < train->x.rows; row++)
        rows -= train->weight[row] == 0;
    classes_allocate(classes, 2, false);
    classes_add(classes, train, 1, rows, 1);
    classes_add(classes, train, -1, 0, 1);
    classes->labels = spec->type == SVM_ONE_CLASS ? ONE_CLASS_LABELS : (Labels){0};
    return true;
}

void sample_clear(Sample *sample)
{
    g_free(sample->rows);
    g_free(sample->class_start);
    *sample = (Sample){0};
}

static bool sample_allocate(Sample *sample, size_t classes, size_t rows, Fault *fault)
{
    *sample = (Sample){0, TRY_ARRAY(uint32_t, rows, fault), classes, g_new0(uint64_t, classes + 1)};
    return sample->rows;
}

bool sample_all(Sample *sample, const Classes *classes, const JobSpec *spec, const Dataset *train,
                Fault *fault)
{
    if (!sample_allocate(sample, classes->count, classes->total_rows, fault))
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
    for (size_t c = 0; c < sample->classes; c++) {
        size_t first = sample->class_start[c];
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
    for (size_t i = 0; i < sample->count; i++)
        fold[i] = i % folds;
    shuffle_classes(sample, fold, seed);
    return fold;
}

bool sample_split(const Sample *sample, const uint32_t *fold, size_t index, Sample *held,
                  Sample *rest, Fault *fault)
{
    if (!sample_allocate(held, sample->classes, sample->count, fault) ||
        !sample_allocate(rest, sample->classes, sample->count, fault))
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

bool sample_hold_out(Sample *sample, Sample *holdout, const JobSpec *spec, Fault *fault)
{
    if (spec->holdout == 0)
        return true;
    g_autofree uint32_t *held = TRY_ZEROS(uint32_t, sample->count, fault);
    if (!held)
        return false;
    for (size_t c = 0, taken = 0; c < sample->classes; c++) {
        size_t due = (size_t)(spec->holdout * sample->class_start[c + 1] + 0.5);
        for (size_t i = sample->class_start[c] + 1; i < sample->class_start[c + 1] && taken < due;
             i++, taken++)
            held[i] = true;
    }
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
                         .features = train->features,
                         .shift_matters = !invariant,
                         .seeks_novelty = spec->type == SVM_ONE_CLASS || spec->type == SVM_KMEANS};
}
