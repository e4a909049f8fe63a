/* LIBSVM's binary interface. Programs are compiled with LIBSVM's own header, which explains it. */
#pragma once

/* The build gives 324 for libsvm.so.3, and 337 for libsvm.so.4. */
#ifndef LIBSVM_VERSION
#define LIBSVM_VERSION 337
#endif
#define HAS_DENSITY_MARKS (LIBSVM_VERSION >= 330)

struct svm_node {
    int index; /* -1 ends a row */
    double value;
};

struct svm_problem {
    int l;
    double *y;
    struct svm_node **x;
};

struct svm_parameter {
    int svm_type;    /* an SvmType */
    int kernel_type; /* an AccelKernelType */
    int degree;
    double gamma;
    double coef0;
    double cache_size;
    double eps;
    double C;
    int nr_weight;
    int *weight_label;
    double *weight;
    double nu;
    double p;
    int shrinking;
    int probability;
};

struct svm_model {
    struct svm_parameter param;
    int nr_class;
    int l;
    struct svm_node **SV;
    double **sv_coef;
    double *rho;
    double *probA;
    double *probB;
#if HAS_DENSITY_MARKS
    double *prob_density_marks;
#endif
    int *sv_indices;
    int *label;
    int *nSV;
    int free_sv;
};

extern int libsvm_version;

struct svm_model *svm_train(const struct svm_problem *given, const struct svm_parameter *param);
void svm_cross_validation(const struct svm_problem *given, const struct svm_parameter *param,
                          int nr_fold, double *target);
void svm_set_print_string_function(void (*function)(const char *));

const char *svm_check_parameter(const struct svm_problem *problem,
                                const struct svm_parameter *param);
void svm_destroy_param(struct svm_parameter *param);

double svm_predict(const struct svm_model *model, const struct svm_node *x);
double svm_predict_values(const struct svm_model *model, const struct svm_node *x,
                          double *dec_values);
double svm_predict_probability(const struct svm_model *model, const struct svm_node *x,
                               double *prob_estimates);

int svm_save_model(const char *path, const struct svm_model *model);
struct svm_model *svm_load_model(const char *path);
void svm_free_model_content(struct svm_model *model);
void svm_free_and_destroy_model(struct svm_model **model);

int svm_get_svm_type(const struct svm_model *model);
int svm_get_nr_class(const struct svm_model *model);
void svm_get_labels(const struct svm_model *model, int *label);
void svm_get_sv_indices(const struct svm_model *model, int *sv_indices);
int svm_get_nr_sv(const struct svm_model *model);
double svm_get_svr_probability(const struct svm_model *model);
int svm_check_probability_model(const struct svm_model *model);
