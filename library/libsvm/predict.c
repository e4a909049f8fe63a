#include "core/base/memory.h"
#include "core/data/borrowed.h"
#include "core/model/probability.h"
#include "core/predict/decision.h"
#include "library/libsvm/convert.h"

/* The decision values of one row. Starts as {0}. */
typedef struct {
    const Model *model;
    DecisionBlock block;
    CoreModel *made;
} Decision;

static void decision_clear(Decision *decision)
{
    decision_block_clear(&decision->block);
    core_model_free(decision->made);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decision, decision_clear)

/* A row that cannot be computed has values that are NaN, as in LIBSVM. */
static bool decide(Decision *decision, const struct svm_model *model, const struct svm_node *x)
{
    Fault fault;
    const CoreModel *core = core_model_of(model, &decision->made, &fault);
    DecisionBlock *block = &decision->block;
    if (!core || !decision_block_init(block, &core->draft.functions, 1, 0, &fault)) {
        complain(&fault);
        return false;
    }
    decision->model = &core->draft;

    g_auto(Matrix) row = {0};
    bool read = matrix_from_nodes(&row, (struct svm_node **)&x, 1, &fault);
    AccelMatrix view = matrix_view(&row);
    if (read && matrix_check_finite(&view, &fault) &&
        (!block->pairs ||
         decider_run(core->decider, NULL, &view, DECIDE_VALUES, block->values, &fault)))
        return true;
    complain(&fault);
    for (size_t pair = 0; pair < block->pairs; pair++)
        block->values[pair] = NAN;
    return true;
}

static double prediction_of(const Decision *decision)
{
    const Labels *labels = &decision->model->labels;
    if (!labels->count)
        return *decision->block.values;
    bool undecided = decision->block.pairs && isnan(*decision->block.values);
    return labels
        ->value[undecided ? labels->count - 1 : decision_block_winner(&decision->block, 0)];
}

double svm_predict_values(const struct svm_model *model, const struct svm_node *x,
                          double *dec_values)
{
    g_auto(Decision) decision = {0};
    if (!decide(&decision, model, x))
        return NAN;
    if (dec_values)
        memcpy(dec_values, decision.block.values, decision.block.pairs * sizeof *dec_values);
    return prediction_of(&decision);
}

double svm_predict(const struct svm_model *model, const struct svm_node *x)
{
    return svm_predict_values(model, x, NULL);
}

double svm_predict_probability(const struct svm_model *model, const struct svm_node *x,
                               double *prob_estimates)
{
    if (!svm_check_probability_model(model) || svm_is_regression(model->param.svm_type))
        return svm_predict(model, x);
    g_auto(Decision) decision = {0};
    size_t classes = MAX(model->nr_class, 2);
    g_autofree double *scratch = NEW_ARRAY(double, (classes + 1) * classes);
    if (!scratch || !decide(&decision, model, x))
        return NAN;
    if (model->nr_class == 1)
        *prob_estimates = 1;
    else
        class_probabilities(decision.model, decision.block.values, scratch, prob_estimates);
    if (model->param.svm_type == SVM_ONE_CLASS)
        return prediction_of(&decision);
    return model->label[likeliest_class(prob_estimates, model->nr_class)];
}
