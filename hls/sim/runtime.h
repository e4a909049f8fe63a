/* The little of XRT's private C++ interface that a driver library has to call. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct axlf;

void *runtime_attach(void *card, unsigned index);
void runtime_detach(void *runtime);
bool runtime_register(void *runtime, const struct axlf *xclbin);

#ifdef __cplusplus
}
#endif
