/* LIBLINEAR's model files. */
#pragma once

#include "core/base/pace.h"
#include "core/model/model.h"

#define LIBLINEAR_FIRST_KEY "solver_type"

/* As libsvm_import(), whose bound on memory holds for it too. */
GBytes *liblinear_import(FILE *in, const Pace *pace, Fault *fault);
