/* Checks without a test library, which a bare GPU host may lack. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(bool holds, const char *condition, int line, const char *last_error)
{
    if (holds)
        return;
    printf("FAILED at line %d: %s\nlast error: %s\n", line, condition, last_error);
    exit(1);
}
