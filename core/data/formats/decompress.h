/* gzip, xz and bzip2 behind one interface. Streams that follow one another are read as one. */
#pragma once

#include "core/base/fault.h"

/* What is left to read, or the room left to write. */
typedef struct {
    char *at;
    size_t left;
} Window;

typedef struct Decompressor Decompressor;

/* NULL if the first bytes are those of none of the three. */
Decompressor *decompressor_new(const char *begin, const char *end);
void decompressor_free(Decompressor *decompressor);
/* The most that decompressing data with these first bytes may allocate; 0 if it is plain. */
size_t decompressor_memory(const char *begin, const char *end);

/* Advances both windows until the output is full, or all that the input holds is out. Neither may
 * be 4 GiB long. */
MUST_CHECK bool decompressor_run(Decompressor *decompressor, Window *in, Window *out, Fault *fault);
/* Refuses data that stopped in the middle of a stream. */
MUST_CHECK bool decompressor_finish(const Decompressor *decompressor, Fault *fault);
