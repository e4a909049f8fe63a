#include "library/model.h"

#include "core/base/memory.h"
#include "library/call.h"
#include "library/rows.h"

G_STATIC_ASSERT((int)SVMPOOL_KMEANS == SVM_KMEANS && (int)SVMPOOL_PRECOMPUTED == ACCEL_PRECOMPUTED);

static bool show_serials(SvmpoolModel *model, Fault *fault)
{
    const AccelMatrix *x = &model->opened->functions.vectors;
    model->parts.support = model->support = TRY_ARRAY(uint32_t, x->rows, fault);
    for (size_t v = 0; model->support && v < x->rows; v++)
        model->support[v] = row_serial(x, v) - 1;
    return model->support;
}

/* Dense vectors that leave out some of the model's columns are shown as sparse ones. */
static bool show_vectors(SvmpoolModel *model, Fault *fault)
{
    const AccelMatrix *x = &model->opened->functions.vectors;
    SvmpoolMatrix *shown = &model->parts.vectors;
    shown->values = x->value32 ? (const void *)x->value32 : x->value;
    shown->value_type = x->value32 ? SVMPOOL_FLOAT32 : SVMPOOL_FLOAT64;
    bool dense = matrix_is_dense(x);
    if (dense && dense_width(x) == shown->columns)
        return true;

    int64_t *start = model->indices = TRY_ARRAY(int64_t, x->rows + 1 + matrix_length(x), fault);
    if (!start)
        return false;
    int64_t *column = start + x->rows + 1, base = model->opened->base;
    for (size_t v = 0; v <= x->rows; v++)
        start[v] = (int64_t)row_start(x, v);
    for (size_t at = 0, end = matrix_length(x); at < end; at++)
        column[at] =
            (int64_t)(dense ? x->first_column + at % dense_width(x) : x->column[at]) - base;
    shown->row_start = start;
    shown->column = column;
    shown->index_type = SVMPOOL_INT64;
    return true;
}

static bool show_parts(SvmpoolModel *model, Fault *fault)
{
    const Model *opened = model->opened;
    const DecisionFunctions *functions = &opened->functions;
    model->parts = (SvmpoolParts){
        .type = (SvmpoolType)opened->type,
        .kernel = (SvmpoolKernel)functions->kernel.type,
        .degree = functions->kernel.degree,
        .gamma = functions->kernel.gamma,
        .coef0 = functions->kernel.coef0,
        .classes = functions->classes,
        .labels = opened->labels.count ? opened->labels.value : NULL,
        .class_start = functions->class_start,
        .vectors = {functions->vectors.rows, .columns = model_columns(opened) - opened->base},
        .support = functions->weights ? NULL : opened->source_row,
        .coefficients = functions->coef,
        .rho = functions->rho,
        .prob_a = opened->prob_a,
        .prob_b = opened->prob_b,
        .density_marks = opened->density_marks,
        .weights = functions->weights,
        .label_names = opened->labels.name,
        .log_target = opened->target == TARGET_LOG,
    };
    return (functions->kernel.type == ACCEL_PRECOMPUTED ? show_serials : show_vectors)(model,
                                                                                       fault);
}

SvmpoolModel *public_model_open(GBytes *bytes, Fault *fault)
{
    g_autoptr(SvmpoolModel) model = TRY_ZEROS(SvmpoolModel, 1, fault);
    if (!model)
        return NULL;
    model->opened = model_open(bytes, fault);
    return model->opened && show_parts(model, fault) ? g_steal_pointer(&model) : NULL;
}

void svmpool_model_free(SvmpoolModel *model)
{
    if (!model)
        return;
    model_free(model->opened);
    free(model->report);
    free(model->indices);
    free(model->support);
    free(model);
}

const char *svmpool_model_report(const SvmpoolModel *model)
{
    return model ? model->report : NULL;
}

char *svmpool_model_describe(const SvmpoolModel *model, SvmpoolError *error)
{
    Fault fault;
    bool possible = check_headroom(&fault) && check_given(model, "the model", &fault);
    json_auto_t *description = possible ? model_describe(model->opened) : NULL;
    char *text = json_dumps(description, JSON_COMPACT);
    if (possible && !text)
        fault_no_memory(&fault);
    if (!text)
        error_from_fault(error, &fault);
    return text;
}

const SvmpoolParts *svmpool_model_parts(const SvmpoolModel *model)
{
    return model ? &model->parts : NULL;
}
