#include "cli/libsvm/settings.h"

#include <limits.h>
#include <string.h>

#include "cli/libsvm/flags.h"
#include "cli/output.h"
#include "core/base/number.h"
#include "core/model/model.h"

const char SVM_TRAIN_USAGE[] =
    "Usage: svm-train [options] training_set_file [model_file]\n"
    "  -s TYPE     0 C-SVC (default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR\n"
    "  -t KERNEL   0 linear, 1 polynomial, 2 RBF (default), 3 sigmoid, 4 precomputed\n"
    "  -d DEGREE   of the polynomial kernel (3)\n"
    "  -g GAMMA    of the kernel (1 / the highest index)\n"
    "  -r COEF0    of the polynomial and sigmoid kernels (0)\n"
    "  -c COST     for C-SVC, epsilon-SVR and nu-SVR (1)\n"
    "  -n NU       for nu-SVC, one-class and nu-SVR (0.5)\n"
    "  -p EPSILON  errors that epsilon-SVR ignores (0.1)\n"
    "  -e GAP      when to stop (0.001)\n"
    "  -h 0|1      shrinking (1)\n"
    "  -b 0|1      fit probabilities too (0)\n"
    "  -wLABEL W   multiply the cost of a class by W, in C-SVC (1)\n"
    "  -v FOLDS    cross-validate, and write no model\n"
    "  -m MB       accepted and unused: the cache sizes itself\n"
    "  -q          print only cross-validation scores, warnings and errors\n"
    "Trains in this process, or on the pool if SVMPOOL_URL is set.\n";

static bool add_class_weight(json_t *weights, const Flags *flags, Fault *fault)
{
    const char *label = flags->name + strlen("-w");
    double number, weight;
    if (!*label)
        return fault_set(fault, ERR_USAGE, "-w takes a label, as in -w1 5");
    if (!flag_number(flags, &weight, fault))
        return false;
    g_autofree char *key = number_parse(label, label + strlen(label), &number)
                               ? g_strdup(number_text(number).text)
                               : g_utf8_make_valid(label, -1);
    libsvm_weigh_class(weights, key, weight);
    return true;
}

static bool apply_flag(Settings *settings, const Flags *flags, Fault *fault)
{
    struct svm_parameter *param = &settings->param;
    if (flags->name[1] == 'w')
        return add_class_weight(settings->class_weight, flags, fault);
    switch (strlen(flags->name) == 2 ? flags->name[1] : '?') {
    case 's':
        return flag_integer(flags, SVM_C_SVC, SVM_NU_SVR, &param->svm_type, fault);
    case 't':
        return flag_integer(flags, ACCEL_LINEAR, ACCEL_PRECOMPUTED, &param->kernel_type, fault);
    case 'd':
        return flag_integer(flags, 0, INT_MAX, &param->degree, fault);
    case 'h':
        return flag_integer(flags, 0, 1, &param->shrinking, fault);
    case 'b':
        return flag_integer(flags, 0, 1, &param->probability, fault);
    case 'v':
        return flag_integer(flags, 2, INT_MAX, &settings->folds, fault);
    case 'g':
        return flag_number(flags, &param->gamma, fault);
    case 'r':
        return flag_number(flags, &param->coef0, fault);
    case 'c':
        return flag_number(flags, &param->C, fault);
    case 'n':
        return flag_number(flags, &param->nu, fault);
    case 'p':
        return flag_number(flags, &param->p, fault);
    case 'e':
        return flag_number(flags, &param->eps, fault);
    case 'm':
        return flag_number(flags, &param->cache_size, fault) &&
               (param->cache_size > 0 || fault_set(fault, ERR_USAGE, "-m takes a positive number"));
    default:
        return flag_unknown(flags, fault);
    }
}

bool settings_parse(Settings *settings, char **argv, Fault *fault)
{
    *settings = (Settings){
        .param = {SVM_C_SVC, ACCEL_RBF, .degree = 3, .C = 1, .nu = 0.5, .p = 0.1, .eps = 0.001,
                  .shrinking = 1},
        .class_weight = json_object(),
    };
    Flags flags = {.next = argv + 1};
    while (flags_next(&flags))
        if (!apply_flag(settings, &flags, fault))
            return false;
    settings->quiet = flags.quiet;

    char **files = flags.next;
    if (!files[0] || g_strv_length(files) > 2 || (files[1] && files[1][0] == '-'))
        return fault_set(fault, ERR_USAGE, "expected options, then one or two files");
    g_autofree char *name = g_path_get_basename(files[0]);
    settings->training_file = files[0];
    settings->model_file = files[1] ? g_strdup(files[1]) : g_strconcat(name, ".model", NULL);
    return true;
}

void settings_clear(Settings *settings)
{
    json_decref(settings->class_weight);
    g_free(settings->model_file);
}

static bool has_class(const json_t *dataset, const char *label)
{
    size_t c;
    json_t *counted;
    json_array_foreach (json_object_get(dataset, "classes"), c, counted) {
        const char *name = json_text(counted, "label");
        NumberText number = number_text(number_at(counted, "label"));
        if (g_str_equal(label, name ? name : number.text))
            return true;
    }
    return false;
}

static void add_class_weights(json_t *job, const Settings *settings, const json_t *dataset)
{
    json_auto_t *weights = json_object();
    const char *label;
    json_t *weight;
    json_object_foreach (settings->class_weight, label, weight) {
        if (settings->param.svm_type != SVM_C_SVC)
            note("warning: -w%s is ignored, as in LIBSVM: only C-SVC weighs classes", label);
        else if (!has_class(dataset, label))
            note("warning: -w%s is ignored: no row has that label", label);
        else
            json_object_set(weights, label, weight);
    }
    if (json_object_size(weights))
        json_object_set(job, "class_weight", weights);
}

static void add_folds(json_t *job, const Settings *settings, const json_t *dataset)
{
    double rows = number_at(dataset, "rows");
    if (settings->folds > rows)
        note("warning: there are only %.0f rows, so each is a fold of its own", rows);
    if (settings->folds)
        json_object_set_new(job, "folds", number_json(MIN(settings->folds, rows)));
}

json_t *settings_job(const Settings *settings, const json_t *dataset)
{
    struct svm_parameter param = settings->param;
    double highest_index = number_at(dataset, "base") + number_at(dataset, "features") - 1;
    if (param.gamma == 0)
        param.gamma = 1 / MAX(highest_index, 1);
    param.probability &= !settings->folds;

    json_t *job = libsvm_job(&param);
    const char *id = json_text(dataset, "id");
    json_object_set_new(job, "dataset", json_string(id ? id : "local"));
    add_class_weights(job, settings, dataset);
    add_folds(job, settings, dataset);
    return job;
}
