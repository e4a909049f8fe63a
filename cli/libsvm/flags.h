/* LIBSVM's command lines: "-X VALUE" pairs and -q, and then the files. */
#pragma once

#include <stdbool.h>

#include "core/base/fault.h"

typedef struct {
    char **next; /* within argv */
    bool quiet;
    const char *name;  /* "-c", "-w1" */
    const char *value; /* NULL if the command line ended */
} Flags;

/* Steps to the next flag other than -q. At the end, `next` is the first file. */
bool flags_next(Flags *flags);

/* LIBSVM would read "abc" as 0 and "1,5" as 1. These refuse them. */
MUST_CHECK bool flag_number(const Flags *flags, double *number, Fault *fault);
MUST_CHECK bool flag_integer(const Flags *flags, int least, int most, int *integer, Fault *fault);
bool flag_unknown(const Flags *flags, Fault *fault);
