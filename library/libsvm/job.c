#include "library/libsvm/job.h"

#include "core/model/model.h"

static void add_number(json_t *job, bool applies, const char *key, double value)
{
    if (applies)
        json_object_set_new(job, key, number_json(value));
}

json_t *libsvm_job(const struct svm_parameter *param)
{
    SvmType type = param->svm_type;
    AccelKernelType kernel = param->kernel_type;
    json_t *job = json_pack("{ss ss ss ss ss sf sb sb}",             //
                            "type", SVM_TYPE_NAMES[type],            //
                            "conventions", "libsvm",                 //
                            "solver", "smo",                         //
                            "kernel", KERNEL_FUNCTIONS[kernel].name, //
                            "scale", "none",                         //
                            "tolerance", param->eps,                 //
                            "shrinking", param->shrinking,           //
                            "probability", param->probability);
    add_number(job, kernel_takes(kernel, TAKES_GAMMA), "gamma", param->gamma);
    add_number(job, kernel_takes(kernel, TAKES_DEGREE), "degree", param->degree);
    add_number(job, kernel_takes(kernel, TAKES_COEF0), "coef0", param->coef0);
    add_number(job, type == SVM_C_SVC || svm_is_regression(type), "c", param->C);
    add_number(job, type != SVM_C_SVC && type != SVM_EPSILON_SVR, "nu", param->nu);
    add_number(job, type == SVM_EPSILON_SVR, "epsilon", param->p);
    return job;
}

void libsvm_weigh_class(json_t *weights, const char *label, double weight)
{
    const json_t *earlier = json_object_get(weights, label);
    json_object_set_new(weights, label,
                        number_json(weight * (earlier ? json_number_value(earlier) : 1)));
}

G_GNUC_PRINTF(2, 3)
static void print_line(void (*print)(const char *), const char *format, ...)
{
    char line[BUFSIZ];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    print(line);
}

static double figure(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void libsvm_print_result(const json_t *result, int svm_type, bool weighted,
                         void (*print)(const char *))
{
    static const char *const IMPLIED[] = {
        [SVM_C_SVC] = "nu",
        [SVM_NU_SVC] = "C",
        [SVM_EPSILON_SVR] = "nu",
        [SVM_NU_SVR] = "epsilon",
    };
    /* Classes of unequal cost imply no nu. */
    const char *implied = svm_type == SVM_C_SVC && weighted ? NULL : IMPLIED[svm_type];
    size_t m;
    json_t *fit;
    json_array_foreach (json_object_get(result, "machines"), m, fit) {
        print_line(print, "optimization finished, #iter = %.0f\n", figure(fit, "iterations"));
        if (implied)
            print_line(print, "%s = %f\n", implied, figure(fit, "implied"));
        print_line(print, "obj = %f, rho = %f\n", figure(fit, "objective"), figure(fit, "rho"));
        print_line(print, "nSV = %.0f, nBSV = %.0f\n", figure(fit, "support_vectors"),
                   figure(fit, "bounded"));
    }
    if (svm_is_classifier(svm_type))
        print_line(print, "Total nSV = %.0f\n", figure(result, "support_vectors"));
}
