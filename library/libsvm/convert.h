/* LIBSVM's rows and models as the core's, and back. */
#pragma once

#include "core/base/matrix.h"
#include "core/model/model.h"
#include "library/libsvm/svm.h"

/* LIBSVM takes a class's label for an int. */
static inline double label_of(double y)
{
    return trunc(CLAMP(y, INT_MIN, INT_MAX));
}

/* An index becomes the column of the same number. */
MUST_CHECK bool matrix_from_nodes(Matrix *matrix, struct svm_node *const *rows, size_t count,
                                  Fault *fault);

/* A struct svm_model as the core predicts with it. The draft borrows rho and the probabilities'
 * parameters, which programs sometimes adjust. */
typedef struct {
    Model draft;
    Decider *decider;

    Matrix vectors;
    uint64_t *class_start;
    double *coef;
    double *labels;
} CoreModel;

/* A model that this library made has one already, and one that a program filled in gets a new one.
 * That is also put in `made`, for the caller to free. */
const CoreModel *core_model_of(const struct svm_model *model, CoreModel **made, Fault *fault);
void core_model_free(CoreModel *core);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CoreModel, core_model_free)

/* The model may be a draft, and may have only one class. */
struct svm_model *model_to_libsvm(const Model *model, Fault *fault);

/* LIBSVM's functions have no way to return a cause, and write it to stderr. */
void complain(const Fault *fault);
