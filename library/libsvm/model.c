/* What a program may ask of a model, and its files. LIBSVM's svm_train() never returns NULL, so
 * programs do not check, and these take that for an empty model. */
#include "core/model/formats/libsvm.h"
#include "library/call.h"
#include "library/files.h"
#include "library/libsvm/convert.h"

int libsvm_version = LIBSVM_VERSION;

int svm_get_svm_type(const struct svm_model *model)
{
    return model ? model->param.svm_type : -1;
}

int svm_get_nr_class(const struct svm_model *model)
{
    return model ? model->nr_class : 0;
}

int svm_get_nr_sv(const struct svm_model *model)
{
    return model ? model->l : 0;
}

void svm_get_labels(const struct svm_model *model, int *label)
{
    if (model && model->label)
        memcpy(label, model->label, model->nr_class * sizeof *label);
}

void svm_get_sv_indices(const struct svm_model *model, int *sv_indices)
{
    if (model && model->sv_indices)
        memcpy(sv_indices, model->sv_indices, model->l * sizeof *sv_indices);
}

int svm_check_probability_model(const struct svm_model *model)
{
    if (!model)
        return false;
#if HAS_DENSITY_MARKS
    if (model->param.svm_type == SVM_ONE_CLASS)
        return model->prob_density_marks != NULL;
#endif
    return model->probA && (svm_is_regression(model->param.svm_type) ||
                            (svm_is_classifier(model->param.svm_type) && model->probB));
}

double svm_get_svr_probability(const struct svm_model *model)
{
    if (model && svm_is_regression(model->param.svm_type) && model->probA)
        return *model->probA;
    complain(&(Fault){.message = "the model is not a regression with probabilities"});
    return 0;
}

int svm_save_model(const char *path, const struct svm_model *model)
{
    Fault fault;
    g_autoptr(CoreModel) made = NULL;
    const CoreModel *core = core_model_of(model, &made, &fault);
    return core && libsvm_save(&core->draft, path, &fault) ? 0 : -1;
}

static bool keep_model(void *model, const Model *draft, Fault *fault)
{
    return (*(struct svm_model **)model = model_to_libsvm(draft, fault));
}

struct svm_model *svm_load_model(const char *path)
{
    FILE *in = path ? fopen(path, "re") : NULL;
    if (!in)
        return NULL;
    Fault fault;
    struct svm_model *model = NULL;
    if (!check_headroom(&fault) || !libsvm_read(in, keep_model, &model, &fault))
        complain(&fault);
    fclose(in);
    return model;
}
