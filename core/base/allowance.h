/* A budget of disk space or of memory, which is asked before either grows by so many bytes. */
#pragma once

#include "core/base/fault.h"

typedef struct {
    bool (*grant)(void *context, uint64_t growth, Fault *fault); /* or NULL */
    void *context;
} Allowance;

/* NULL grants everything. */
MUST_CHECK static inline bool allowance_ask(const Allowance *allowance, uint64_t growth,
                                            Fault *fault)
{
    return !allowance || !allowance->grant || allowance->grant(allowance->context, growth, fault);
}
