#include "core/run/classes.h"

#include <string.h>

#include "core/base/compare.h"
#include "core/job/refusal.h"
#include "core/run/anomalies.h"

typedef struct {
    ClassTally tally;
    const char *name; /* or NULL */
    double weight;
    size_t place; /* in the end */
} Candidate;

void classes_clear(Classes *classes)
{
    g_free(classes->rows);
    g_free(classes->mass);
    g_free(classes->weight);
    g_free(classes->value);
    g_free(classes->name);
    g_free(classes->fold_order);
    *classes = (Classes){0};
}

static void classes_fill(Classes *classes, const Candidate *candidates, size_t count)
{
    *classes = (Classes){
        .count = count,
        .rows = g_new(uint64_t, count),
        .mass = g_new(double, count),
        .weight = g_new(double, count),
        .value = g_new(double, count),
        .name = count && candidates->name ? g_new(const char *, count) : NULL,
        .fold_order = g_new(size_t, count),
    };
    classes->labels = (Labels){.count = count, .value = classes->value, .name = classes->name};
    for (size_t c = 0; c < count; c++) {
        classes->total_rows += classes->rows[c] = candidates[c].tally.rows;
        classes->mass[c] = candidates[c].tally.weight;
        classes->weight[c] = candidates[c].weight;
        classes->value[c] = candidates[c].tally.label;
        classes->fold_order[c] = c;
        if (classes->name)
            classes->name[c] = candidates[c].name;
    }
}

/* A table keeps one spelling of each class, which need not be the user's. */
static size_t find_class(const Labels *labels, const char *text)
{
    size_t found = labels_find_text(labels, text);
    g_autofree char *wanted = g_utf8_casefold(text, -1);
    for (size_t c = 0; labels->name && found == labels->count && c < labels->count; c++) {
        g_autofree char *folded = g_utf8_casefold(labels->name[c], -1);
        found = g_str_equal(folded, wanted) ? c : found;
    }
    return found;
}

size_t find_given_label(const Labels *labels, const GivenLabel *label)
{
    return MIN(find_class(labels, label->text), labels_find_number(labels, label->number));
}

static bool apply_class_weights(Candidate *candidates, size_t count, const ClassWeights *weights,
                                Fault *fault)
{
    g_auto(Classes) all;
    classes_fill(&all, candidates, count);
    g_autofree bool *given = g_new0(bool, count);
    for (size_t w = 0; w < weights->count; w++) {
        const char *label = weights->label[w];
        size_t c = find_class(&all.labels, label);
        if (c == count)
            return job_refuse(fault, ERR_UNKNOWN_LABEL, "class_weight", label,
                              "no row of the dataset has the label \"%s\"", label);
        if (given[c])
            return job_refuse(fault, ERR_INVALID_PARAMETER, "class_weight", label,
                              "the class \"%s\" is given two weights", label);
        given[c] = true;
        candidates[c].weight = weights->weight[w];
    }
    return true;
}

static int by_label(const void *a, const void *b)
{
    const Candidate *left = a, *right = b;
    if (left->name)
        return strcmp(left->name, right->name);
    return COMPARE(left->tally.label, right->tally.label);
}

static int by_first_row(const void *a, const void *b)
{
    const Candidate *left = a, *right = b;
    return COMPARE(left->tally.first_row, right->tally.first_row);
}

static void swap_pair(Candidate pair[2])
{
    Candidate first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* Of two: 1, true or yes where the labels are such a pair, else the rarer, else the second. */
static size_t usual_positive(const Classes *pair)
{
    static const char *const YES_AND_NO[][2] = {{"1", "0"}, {"1", "-1"},   {"true", "false"},
                                                {"t", "f"}, {"yes", "no"}, {"y", "n"}};
    for (size_t p = 0; p < G_N_ELEMENTS(YES_AND_NO); p++) {
        size_t yes = find_class(&pair->labels, YES_AND_NO[p][0]);
        if (yes < 2 && find_class(&pair->labels, YES_AND_NO[p][1]) < 2)
            return yes;
    }
    return pair->mass[1] <= pair->mass[0];
}

static bool find_positive(const Candidate pair[2], const JobSpec *spec, size_t *positive,
                          Fault *fault)
{
    g_auto(Classes) both;
    classes_fill(&both, pair, 2);
    if (spec->positive.text)
        *positive = find_given_label(&both.labels, &spec->positive);
    else if (spec->conventions == CONVENTIONS_LIBSVM)
        *positive = labels_positive(&both.labels);
    else
        *positive = usual_positive(&both);
    NumberText first, second;
    return *positive < 2 ||
           job_refuse(fault, ERR_UNKNOWN_LABEL, "positive", NULL,
                      "\"positive\" must be one of the two classes, \"%s\" and \"%s\"",
                      label_text(&both.labels, 0, &first), label_text(&both.labels, 1, &second));
}

/* LIBSVM takes classes as they come, but puts 1 before -1 when there are no others. */
static bool arrange_as_libsvm(Classes *classes, const JobSpec *spec, Candidate *candidates,
                              size_t count, Fault *fault)
{
    qsort(candidates, count, sizeof *candidates, by_first_row);
    if (count == 2 && candidates[0].tally.label == -1 && candidates[1].tally.label == 1)
        swap_pair(candidates);
    size_t positive = 0;
    if (count == 2 && !find_positive(candidates, spec, &positive, fault))
        return false;
    classes_fill(classes, candidates, count);
    classes->labels.positive = positive ? POSITIVE_SECOND : POSITIVE_FIRST;
    return true;
}

static bool arrange_sorted(Classes *classes, const JobSpec *spec, Candidate *candidates,
                           size_t count, Fault *fault)
{
    qsort(candidates, count, sizeof *candidates, by_label);
    size_t positive = 0;
    if (count == 2 && !find_positive(candidates, spec, &positive, fault))
        return false;
    if (positive)
        swap_pair(candidates);
    classes_fill(classes, candidates, count);
    classes->labels.positive = POSITIVE_FIRST;
    classes->labels.reversed = positive;

    for (size_t c = 0; c < count; c++)
        candidates[c].place = c;
    qsort(candidates, count, sizeof *candidates, by_first_row);
    for (size_t c = 0; c < count; c++)
        classes->fold_order[c] = candidates[c].place;
    return true;
}

bool classes_arrange(Classes *classes, const JobSpec *spec, const ClassTally *tallies, size_t count,
                     const char *const *names, Fault *fault)
{
    g_autofree Candidate *candidates = g_new(Candidate, count + 1);
    for (size_t c = 0; c < count; c++)
        candidates[c] =
            (Candidate){tallies[c], names ? names[(size_t)tallies[c].label] : NULL, .weight = 1};
    if (!apply_class_weights(candidates, count, &spec->class_weight, fault))
        return false;

    size_t kept = 0;
    for (size_t c = 0; c < count; c++)
        if (candidates[c].tally.rows && candidates[c].weight > 0)
            candidates[kept++] = candidates[c];
    if (spec->positive.text && kept > 2)
        return job_refuse(fault, ERR_UNUSED_PARAMETER, "positive", NULL,
                          "\"positive\" is for two classes, and the dataset has %zu", kept);
    return (spec->conventions == CONVENTIONS_LIBSVM ? arrange_as_libsvm : arrange_sorted)(
        classes, spec, candidates, kept, fault);
}

bool classes_find(Classes *classes, const JobSpec *spec, const Dataset *train, Fault *fault)
{
    const Statistics *statistics = dataset_statistics(train, fault);
    if (!statistics)
        return false;
    if (svm_is_classifier(spec->type))
        return classes_arrange(classes, spec, statistics_classes(statistics), train->class_count,
                               train->label_names, fault);

    size_t place = job_names_anomalies(spec) ? find_anomalies(spec, train) : train->class_count;
    ClassTally odd =
        place < train->class_count ? statistics_classes(statistics)[place] : (ClassTally){0};
    const Candidate sides[] = {
        {{1, statistics->rows - odd.rows, .weight = statistics->weight - odd.weight}, .weight = 1},
        {{-1, odd.rows, .weight = odd.weight}, .weight = 1},
    };
    classes_fill(classes, sides, 2);
    classes->labels = spec->type == SVM_ONE_CLASS ? ONE_CLASS_LABELS : (Labels){0};
    if (job_names_anomalies(spec))
        classes->labels.positive = POSITIVE_SECOND;
    return true;
}
