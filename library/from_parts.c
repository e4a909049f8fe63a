/* Makes a model of the caller's arrays. This checks what it takes to encode them safely, and
 * model_open() checks the rest. */
#include "core/data/borrowed.h"
#include "library/call.h"
#include "library/model.h"
#include "library/rows.h"

static bool check_parts(const SvmpoolParts *parts, Fault *fault)
{
    if (parts->type > SVMPOOL_NU_SVR || parts->kernel > SVMPOOL_PRECOMPUTED)
        return fault_set(fault, ERR_MALFORMED_MODEL, "the type or the kernel is unknown");
    bool classifier = svm_is_classifier((SvmType)parts->type), any = parts->vectors.rows;
    size_t most = classifier ? MODEL_MAX_CLASSES : 2;
    if (parts->classes < 2 || parts->classes > most)
        return fault_set(fault, ERR_MALFORMED_MODEL, "classes is %zu, and must be from 2 to %zu",
                         parts->classes, most);
    return check_given(parts->class_start, "class_start", fault) &&
           check_given(parts->rho, "rho", fault) &&
           (!classifier || check_given(parts->labels, "labels", fault)) &&
           (!any || check_given(parts->coefficients, "coefficients", fault)) &&
           (!any || parts->kernel != SVMPOOL_PRECOMPUTED ||
            check_given(parts->support, "support", fault));
}

static Model draft_of(const SvmpoolParts *parts)
{
    SvmType type = (SvmType)parts->type;
    Model draft = {
        .type = type,
        .functions = {{(AccelKernelType)parts->kernel, parts->degree, parts->gamma, parts->coef0},
                      .classes = parts->classes,
                      .class_start = parts->class_start,
                      .coef = parts->coefficients,
                      .rho = parts->rho,
                      .weights = parts->weights},
        .base = 1,
        .features = parts->vectors.columns,
        .dense = parts->support,
        .source_row = parts->support,
        .prob_a = parts->prob_a,
        .prob_b = parts->prob_b,
        .density_marks = parts->density_marks,
        .target = parts->log_target ? TARGET_LOG : TARGET_NONE,
    };
    if (svm_is_classifier(type))
        draft.labels = (Labels){.count = parts->classes, .value = parts->labels};
    else if (type == SVM_ONE_CLASS)
        draft.labels = ONE_CLASS_LABELS;
    return draft;
}

static bool list_serials(Matrix *serials, const SvmpoolParts *parts, Fault *fault)
{
    size_t count = parts->vectors.rows;
    if (!matrix_restart(serials, 1 + parts->vectors.columns, count, count, fault))
        return false;
    for (size_t v = 0; v < count; v++) {
        matrix_append(serials, 0, parts->support[v] + 1.0);
        matrix_end_row(serials);
    }
    return true;
}

static SvmpoolModel *from_parts(const SvmpoolParts *parts, Fault *fault)
{
    if (!check_headroom(fault) || !check_given(parts, "parts", fault) || !check_parts(parts, fault))
        return NULL;
    Model draft = draft_of(parts);
    bool precomputed = parts->kernel == SVMPOOL_PRECOMPUTED;
    g_auto(Matrix) serials = {0};
    g_auto(Rows) rows = {0};
    if (precomputed ? !list_serials(&serials, parts, fault)
                    : !(rows_borrow(&rows, &parts->vectors, draft.base, fault) &&
                        matrix_check_finite(&rows.x, fault)))
        return NULL;
    draft.functions.vectors = precomputed ? matrix_view(&serials) : rows.x;

    g_autoptr(GBytes) bytes = model_encode(&draft, NULL, 1, fault);
    SvmpoolModel *model = bytes ? public_model_open(bytes, fault) : NULL;
    if (!model && fault->error == ERR_MODEL_CORRUPT)
        fault_set(
            fault, ERR_MALFORMED_MODEL,
            "the parts make no model: numbers must be finite, labels distinct, class_start "
            "must ascend from 0 to the count of vectors, and probabilities must suit the type");
    return model;
}

SvmpoolModel *svmpool_model_from_parts(const SvmpoolParts *parts, SvmpoolError *error)
{
    Fault fault;
    SvmpoolModel *model = from_parts(parts, &fault);
    if (!model)
        error_from_fault(error, &fault);
    return model;
}
