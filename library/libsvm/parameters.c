/* The refusals have LIBSVM's words and order, since programs show and compare them. */
#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/run/row_set.h"
#include "library/libsvm/convert.h"

static bool nu_is_feasible(const struct svm_problem *problem, double nu)
{
    size_t rows = problem && problem->y ? MAX(problem->l, 0) : 0, least = rows, most = 0;
    g_autofree double *label = NEW_ARRAY(double, rows);
    if (!label || !rows)
        return true; /* training will say what is wrong */
    for (size_t row = 0; row < rows; row++)
        label[row] = label_of(problem->y[row]);
    qsort(label, rows, sizeof *label, compare_doubles);
    for (size_t first = 0, end = 1; first < rows; first = end++) {
        while (end < rows && label[end] == label[first])
            end++;
        least = MIN(least, end - first);
        most = MAX(most, end - first);
    }
    return nu <= largest_nu((double)least, (double)most);
}

static const char *check_kernel(const struct svm_parameter *param)
{
    if (param->kernel_type < ACCEL_LINEAR || param->kernel_type > ACCEL_PRECOMPUTED)
        return "unknown kernel type";
    if (kernel_takes(param->kernel_type, TAKES_GAMMA) && !(param->gamma >= 0))
        return "gamma < 0";
    if (kernel_takes(param->kernel_type, TAKES_DEGREE) && param->degree < 0)
        return "degree of polynomial kernel < 0";
    return NULL;
}

const char *svm_check_parameter(const struct svm_problem *problem,
                                const struct svm_parameter *param)
{
    int type = param ? param->svm_type : -1;
    if (type < SVM_C_SVC || type > SVM_NU_SVR)
        return "unknown svm type";
    if (check_kernel(param))
        return check_kernel(param);
    if (param->cache_size <= 0)
        return "cache_size <= 0";
    if (!(param->eps > 0))
        return "eps <= 0";
    if ((type == SVM_C_SVC || svm_is_regression(type)) && !(param->C > 0))
        return "C <= 0";
    if (type != SVM_C_SVC && type != SVM_EPSILON_SVR && !(param->nu > 0 && param->nu <= 1))
        return "nu <= 0 or nu > 1";
    if (type == SVM_EPSILON_SVR && !(param->p >= 0))
        return "p < 0";
    if (param->shrinking != 0 && param->shrinking != 1)
        return "shrinking != 0 and shrinking != 1";
    if (param->probability != 0 && param->probability != 1)
        return "probability != 0 and probability != 1";
    if (!HAS_DENSITY_MARKS && param->probability && type == SVM_ONE_CLASS)
        return "one-class SVM probability output not supported yet";
    if (type == SVM_NU_SVC && !nu_is_feasible(problem, param->nu))
        return "specified nu is infeasible";
    return NULL;
}

void svm_destroy_param(struct svm_parameter *param)
{
    if (!param)
        return;
    free(param->weight_label);
    free(param->weight);
}
