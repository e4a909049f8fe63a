/* An upload's SHA-256. It is computed on a thread of its own, while the next bytes are parsed. */
#pragma once

#include "core/base/fault.h"

typedef struct Hasher Hasher;

Hasher *hasher_new(void);
void hasher_free(Hasher *hasher);

void hasher_add(Hasher *hasher, const void *bytes, size_t size);
MUST_CHECK bool hasher_finish(Hasher *hasher, char hexadecimal[64], Fault *fault);
