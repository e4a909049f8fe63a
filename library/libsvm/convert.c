#include "library/libsvm/convert.h"

#include "core/base/memory.h"
#include "core/data/row.h"
#include "library/call.h"

void complain(const Fault *fault)
{
    fprintf(stderr, "ERROR: %s\n", fault->message);
}

static size_t count_nodes(const struct svm_node *row)
{
    size_t count = 0;
    while (row && row[count].index != -1)
        count++;
    return count;
}

static bool append_nodes(Matrix *matrix, const struct svm_node *row, Fault *fault)
{
    if (!check_given(row, "a row", fault))
        return false;
    size_t first = matrix->entries;
    for (; row->index != -1; row++) {
        if (row->index < 0)
            return fault_set(fault, ERR_BAD_INDEX, "a row has the index %d", row->index);
        matrix_append(matrix, row->index, row->value);
        matrix->columns = MAX(matrix->columns, (size_t)row->index + 1);
    }
    matrix_end_row(matrix);
    size_t count = matrix->entries - first;
    return row_sort(&(Row){count, count, matrix->column + first, matrix->value + first}, fault);
}

bool matrix_from_nodes(Matrix *matrix, struct svm_node *const *rows, size_t count, Fault *fault)
{
    size_t entries = 0;
    for (size_t row = 0; row < count; row++)
        entries += count_nodes(rows[row]);
    bool whole = matrix_restart(matrix, 1, count, entries, fault);
    for (size_t row = 0; whole && row < count; row++)
        whole = append_nodes(matrix, rows[row], fault);
    return whole;
}

/* From LIBSVM's model to the core's. */

static bool check_model(const struct svm_model *model, Fault *fault)
{
    const struct svm_parameter *param = &model->param;
    bool classifier = svm_is_classifier(param->svm_type);
    bool sound = (unsigned)param->svm_type <= SVM_NU_SVR &&
                 (unsigned)param->kernel_type <= ACCEL_PRECOMPUTED && model->l >= 0 &&
                 (!classifier || (model->nr_class >= 1 && model->label && model->nSV)) &&
                 (model->rho || model->nr_class == 1) &&
                 (!model->l || (model->SV && model->sv_coef));
    return sound || fault_set(fault, ERR_MALFORMED_MODEL, "the model is incomplete");
}

static bool take_classes(CoreModel *core, const struct svm_model *model, Fault *fault)
{
    Model *draft = &core->draft;
    bool classifier = svm_is_classifier(draft->type);
    size_t classes = draft->functions.classes = classifier ? model->nr_class : 2;
    uint64_t *start = core->class_start = TRY_ZEROS(uint64_t, classes + 1, fault);
    core->labels = TRY_ARRAY(double, classes, fault);
    if (!start || !core->labels)
        return false;
    for (size_t c = 0; c < classes; c++) {
        start[c + 1] = classifier ? start[c] + (unsigned)model->nSV[c] : (size_t)model->l;
        core->labels[c] = classifier ? model->label[c] : ONE_CLASS_LABELS.value[c];
    }
    draft->functions.class_start = start;
    if (!svm_is_regression(draft->type))
        draft->labels = (Labels){.count = classes, .value = core->labels};
    return start[classes] == (size_t)model->l ||
           fault_set(fault, ERR_MALFORMED_MODEL, "the model's nSV do not add up to its l");
}

/* A precomputed kernel's vector may be a whole training row, of which only the first node counts.
 */
static bool take_serials(Matrix *vectors, const struct svm_model *model, Fault *fault)
{
    if (!matrix_restart(vectors, (size_t)ROW_MAX_INDEX + 1, model->l, model->l, fault))
        return false;
    for (int v = 0; v < model->l; v++) {
        matrix_append(vectors, 0, CLAMP(trunc(model->SV[v]->value), 0, ROW_MAX_INDEX));
        matrix_end_row(vectors);
    }
    return true;
}

static bool take_vectors(CoreModel *core, const struct svm_model *model, Fault *fault)
{
    DecisionFunctions *functions = &core->draft.functions;
    size_t slots = functions->classes - 1, count = model->l;
    functions->coef = core->coef = TRY_ARRAY(double, (count * slots), fault);
    if (!core->coef || !(functions->kernel.type == ACCEL_PRECOMPUTED
                             ? take_serials(&core->vectors, model, fault)
                             : matrix_from_nodes(&core->vectors, model->SV, count, fault)))
        return false;
    functions->vectors = matrix_view(&core->vectors);
    for (size_t v = 0; v < count; v++)
        for (size_t slot = 0; slot < slots; slot++)
            core->coef[v * slots + slot] = model->sv_coef[slot][v];
    return true;
}

static CoreModel *core_model_new(const struct svm_model *model, Fault *fault)
{
    g_autoptr(CoreModel) core = check_model(model, fault) ? TRY_ZEROS(CoreModel, 1, fault) : NULL;
    if (!core)
        return NULL;
    const struct svm_parameter *param = &model->param;
    core->draft = (Model)
    {
        .type = param->svm_type,
        .functions = {{param->kernel_type, param->degree, param->gamma, param->coef0},
                      .rho = model->rho},
        .prob_a = model->probA, .prob_b = model->probB,
#if HAS_DENSITY_MARKS
        .density_marks = model->prob_density_marks,
#endif
    };
    if (take_classes(core, model, fault) && take_vectors(core, model, fault))
        core->decider = decider_new(&core->draft.functions, fault);
    return core->decider ? g_steal_pointer(&core) : NULL;
}

void core_model_free(CoreModel *core)
{
    if (!core)
        return;
    decider_free(core->decider);
    matrix_clear(&core->vectors);
    free(core->class_start);
    free(core->coef);
    free(core->labels);
    free(core);
}

/* Programs copy a struct svm_model and fill in their own, so nothing can lie beside it. A model
 * that was made here keeps its CoreModel behind its rho, and says so in free_sv. To LIBSVM that is
 * a flag, and here its value follows from where rho is. */
static int mark_of(const struct svm_model *model)
{
    return (int)((uintptr_t)model->rho / sizeof(double) % (1 << 30) + 2);
}

static CoreModel **behind_rho(const struct svm_model *model)
{
    return (CoreModel **)(model->rho + class_pairs(model->nr_class));
}

static CoreModel *kept_core_model(const struct svm_model *model)
{
    return model->rho && model->free_sv == mark_of(model) ? *behind_rho(model) : NULL;
}

const CoreModel *core_model_of(const struct svm_model *model, CoreModel **made, Fault *fault)
{
    if (!check_given(model, "the model", fault))
        return NULL;
    const CoreModel *kept = kept_core_model(model);
    return kept ? kept : (*made = core_model_new(model, fault));
}

/* From the core's model to LIBSVM's, whose every array is one block from malloc(). */

static bool give_numbers(double **copy, const double *numbers, size_t count, Fault *fault)
{
    *copy = numbers ? TRY_ARRAY(double, count, fault) : NULL;
    return !numbers || (*copy && memcpy(*copy, numbers, count * sizeof *numbers));
}

static bool give_vectors(struct svm_model *given, const AccelMatrix *x, Fault *fault)
{
    given->SV = TRY_ZEROS(struct svm_node *, x->rows, fault);
    if (!given->SV || !x->rows)
        return given->SV;
    struct svm_node *node = TRY_ARRAY(struct svm_node, matrix_length(x) + x->rows, fault);
    for (size_t v = 0; node && v < x->rows; v++) {
        given->SV[v] = node;
        for (RowEntry entry = row_entries(x, v); next_entry(&entry);)
            *node++ = (struct svm_node){(int)entry.column, entry.value};
        *node++ = (struct svm_node){-1, 0};
    }
    return node;
}

static bool give_coefficients(struct svm_model *given, const DecisionFunctions *functions,
                              Fault *fault)
{
    size_t slots = functions->classes - 1, pairs = class_pairs(functions->classes);
    given->rho = TRY_ARRAY(double, pairs + 1, fault);
    given->sv_coef = TRY_ZEROS(double *, slots, fault);
    if (!given->rho || !given->sv_coef)
        return false;
    for (size_t pair = 0; pair < pairs; pair++)
        given->rho[pair] = functions->rho[pair];
    for (size_t slot = 0; slot < slots; slot++) {
        if (!(given->sv_coef[slot] = TRY_ARRAY(double, given->l, fault)))
            return false;
        for (int v = 0; v < given->l; v++)
            given->sv_coef[slot][v] = functions->coef[v * slots + slot];
    }
    return true;
}

static bool give_classes(struct svm_model *given, const Model *model, Fault *fault)
{
    if (!svm_is_classifier(model->type))
        return true;
    const uint64_t *start = model->functions.class_start;
    given->label = TRY_ARRAY(int, given->nr_class, fault);
    given->nSV = TRY_ARRAY(int, given->nr_class, fault);
    for (int c = 0; given->label && given->nSV && c < given->nr_class; c++) {
        given->label[c] = (int)model->labels.value[c];
        given->nSV[c] = (int)(start[c + 1] - start[c]);
    }
    return given->label && given->nSV;
}

static bool give_indices(struct svm_model *given, const uint32_t *source_row, Fault *fault)
{
    given->sv_indices = source_row ? TRY_ARRAY(int, given->l, fault) : NULL;
    for (int v = 0; given->sv_indices && v < given->l; v++)
        given->sv_indices[v] = (int)source_row[v] + 1;
    return !source_row || given->sv_indices;
}

static bool give_probabilities(struct svm_model *given, const Model *model, Fault *fault)
{
    size_t pairs = class_pairs(given->nr_class);
#if HAS_DENSITY_MARKS
    if (!give_numbers(&given->prob_density_marks, model->density_marks, MODEL_DENSITY_MARKS, fault))
        return false;
#endif
    return give_numbers(&given->probA, model->prob_a, pairs, fault) &&
           give_numbers(&given->probB, model->prob_b, pairs, fault);
}

struct svm_model *model_to_libsvm(const Model *model, Fault *fault)
{
    const DecisionFunctions *functions = &model->functions;
    const AccelKernel *kernel = &functions->kernel;
    struct svm_model *given = TRY_ARRAY(struct svm_model, 1, fault);
    if (!given)
        return NULL;
    *given = (struct svm_model){
        {model->type, kernel->type, (int)kernel->degree, kernel->gamma, .coef0 = kernel->coef0},
        .nr_class = (int)functions->classes,
        .l = (int)functions->vectors.rows,
        .free_sv = true,
    };
    if (give_vectors(given, &functions->vectors, fault) &&
        give_coefficients(given, functions, fault) && give_classes(given, model, fault) &&
        give_indices(given, model->source_row, fault) && give_probabilities(given, model, fault) &&
        (*behind_rho(given) = core_model_new(given, fault)))
        given->free_sv = mark_of(given);
    else
        svm_free_and_destroy_model(&given);
    return given;
}

void svm_free_model_content(struct svm_model *model)
{
    if (!model)
        return;
    core_model_free(kept_core_model(model));
    if (model->free_sv && model->l > 0 && model->SV)
        free(model->SV[0]);
    for (int slot = 0; model->sv_coef && slot < model->nr_class - 1; slot++)
        free(model->sv_coef[slot]);
    void *arrays[] = {model->SV,    model->sv_coef,    model->rho,   model->probA,
                      model->probB, model->sv_indices, model->label, model->nSV};
    for (size_t a = 0; a < G_N_ELEMENTS(arrays); a++)
        free(arrays[a]);
#if HAS_DENSITY_MARKS
    free(model->prob_density_marks);
#endif
    *model = (struct svm_model){model->param, model->nr_class, .l = model->l};
}

void svm_free_and_destroy_model(struct svm_model **model)
{
    if (!model)
        return;
    svm_free_model_content(*model);
    g_clear_pointer(model, free);
}
