/* Chooses each round's variables: half are the worst violators, and half stay from the last. */
#pragma once

#include "accel/gpu/kernels/abi.h"

#include <stdbool.h>
#include <stddef.h>

/* `count` lists of `length`, each with its worst violator first: see Choice. */
typedef struct {
    size_t count;
    size_t length;
    const Nominee *nominees;
} Shortlists;

typedef struct {
    size_t count;
    Entry members[SET];     /* their places are variables */
    uint32_t standing[SET]; /* the caller's to fill in, after the round */
} WorkingSet;

/* `marks` has a false for each variable, before and after. */
void working_set_renew(WorkingSet *set, const Shortlists *lists, bool *marks);
