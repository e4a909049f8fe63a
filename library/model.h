/* What stands behind an SvmpoolModel. */
#pragma once

#include "core/model/model.h"
#include "library/svmpool.h"

struct SvmpoolModel {
    Model *opened;
    char *report; /* or NULL */

    SvmpoolParts parts;
    /* These two hold what the parts number otherwise than the opened model. */
    int64_t *indices;
    uint32_t *support;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SvmpoolModel, svmpool_model_free)

/* It keeps a reference to the bytes. */
SvmpoolModel *public_model_open(GBytes *bytes, Fault *fault);
