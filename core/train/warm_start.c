#include "core/train/warm_start.h"

#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/run/kept_preprocessing.h"
#include "core/train/kept_sums.h"
#include "core/train/vector_rows.h"

/* For each of the run's classes, the model's, or the model's count if it is new. For g_free(). */
static size_t *earlier_classes(const Model *model, const Classes *classes)
{
    const Labels *labels = &classes->labels;
    size_t *earlier = g_new0(size_t, classes->count);
    for (size_t c = 0; c < classes->count; c++) {
        NumberText buffer;
        earlier[c] = svm_is_classifier(model->type)
                         ? labels_find_text(&model->labels, label_text(labels, c, &buffer))
                         : c;
    }
    return earlier;
}

/* A vector's coefficients, with the signs that the run's order of classes gives them. */
static void copy_coefficients(const Model *model, size_t v, const size_t *earlier, size_t classes,
                              size_t own, double *coef)
{
    const DecisionFunctions *functions = &model->functions;
    for (size_t other = 0; other < classes; other++) {
        if (other == own || earlier[other] == functions->classes || earlier[other] == earlier[own])
            continue;
        double value = vector_coef(functions, v, earlier[own], earlier[other]);
        coef[pair_slot(own, other)] =
            (own < other) == (earlier[own] < earlier[other]) ? value : -value;
    }
}

static bool take_vectors(FittedSvm *warm, JobRun *run, const size_t *earlier, Fault *fault)
{
    const Model *model = run->spec->warm_model;
    const RowSet *set = &run->rows;
    size_t vectors = model->functions.vectors.rows, found = 0;
    g_auto(SeenRows) seen = {0};
    if (!seen_rows_init(&seen, run, fault))
        return false;
    g_autofree uint32_t *vector_at = vectors_among_rows(run, &seen, earlier, fault);
    warm->class_start = g_new0(uint64_t, set->classes + 1);
    warm->source_row = TRY_ARRAY(uint32_t, vectors, fault);
    warm->coef = TRY_ZEROS(double, vectors *(set->classes - 1), fault);
    if (!vector_at || !warm->source_row || !warm->coef)
        return false;
    for (size_t c = 0; c < set->classes; warm->class_start[++c] = found) {
        for (size_t i = set->class_start[c]; i < set->class_start[c + 1]; i++) {
            if (vector_at[i] == NO_VECTOR)
                continue;
            copy_coefficients(model, vector_at[i], earlier, set->classes, c,
                              warm->coef + found * (set->classes - 1));
            warm->source_row[found++] = set->rows[i];
        }
    }
    warm->functions.vectors.rows = found;
    if (2 * found < vectors)
        warning_add(run->warnings, WARN_FEW_WARM_ROWS,
                    "only %zu of the earlier model's %zu support vectors are among the training "
                    "rows, so warm_start saved little time",
                    found, vectors);
    warm->set = set;
    return take_kept_sums(warm->fits, run, &seen, vector_at, fault);
}

/* Two classes have one function, which is the first's against the rest. The solver only scatters
 * the weights, so their columns need not ascend. */
static void take_function(FittedSvm *warm, const JobRun *run, const uint32_t *columns,
                          size_t earlier_class)
{
    const Model *model = run->spec->warm_model;
    const DecisionFunctions *functions = &model->functions;
    bool second_of_two = functions->classes == 2 && earlier_class == 1;
    size_t function = second_of_two ? 0 : earlier_class;
    double sign = second_of_two ? -1 : 1;
    for (RowEntry entry = row_entries(&functions->vectors, function); next_entry(&entry);) {
        uint32_t column = earlier_column(model, run->train, columns, entry.column);
        if (column != NO_COLUMN)
            matrix_append(&warm->own_vectors, column, sign * entry.value);
    }
    warm->rho[warm->own_vectors.rows] = sign * functions->rho[function];
}

static bool take_weights(FittedSvm *warm, const JobRun *run, const size_t *earlier, Fault *fault)
{
    const Model *model = run->spec->warm_model;
    const Workspace *workspace = run->workspace;
    warm->functions.rho = warm->rho = g_new0(double, warm->pairs);
    /* The one function of two classes may serve both. */
    size_t entries = 2 * matrix_length(&model->functions.vectors);
    if (!matrix_restart(&warm->own_vectors, workspace->x.columns, warm->pairs, entries, fault))
        return false;
    g_autofree uint32_t *columns = earlier_columns(model, &workspace->encoder);
    for (size_t function = 0; function < warm->pairs; function++) {
        if (earlier[function] < model->functions.classes)
            take_function(warm, run, columns, earlier[function]);
        matrix_end_row(&warm->own_vectors);
    }
    warm->functions.vectors = matrix_view(&warm->own_vectors);
    return true;
}

bool warm_start_svm(FittedSvm *warm, JobRun *run, Fault *fault)
{
    const Model *model = run->spec->warm_model;
    *warm = (FittedSvm){
        .functions = {.classes = run->classes.count, .weights = model->functions.weights}};
    warm->fits = TRY_ZEROS(Fit, function_count(&warm->functions), fault);
    if (!warm->fits)
        return false;
    warm->pairs = function_count(&warm->functions);
    g_autofree size_t *earlier = earlier_classes(model, &run->classes);
    return model->functions.weights ? take_weights(warm, run, earlier, fault)
                                    : take_vectors(warm, run, earlier, fault);
}
