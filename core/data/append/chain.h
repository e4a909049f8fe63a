/* The files that an appended dataset is made of. Each names the one before it. */
#pragma once

#include "core/data/options.h"

/* Where one of a chain's files lies. Only one is mapped at a time, since there may be thousands. */
typedef struct {
    char *path;
    size_t offset;
} Link;

/* The Links from the file at `path` back to the first. */
GArray *chain_find(const char *path, const Pace *pace, Fault *fault);
/* The rows that a file itself holds, verified. */
Dataset *link_open_piece(const Link *link, const Allowance *memory, Fault *fault);
