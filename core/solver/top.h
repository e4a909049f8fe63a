/* The few items with the highest scores, out of many that are offered one by one. */
#pragma once

#include <stddef.h>

typedef struct {
    double score;
    size_t item;
} Scored;

typedef struct {
    Scored *at; /* by descending score; of equal scores, the first offered comes first */
    size_t most;
    size_t count;
} Top;

/* Starts an empty list, which lasts until the end of the block. */
#define TOP(most) ((Top){(Scored[most]){{0}}, most, 0})

static inline void top_offer(Top *top, double score, size_t item)
{
    if (top->count == top->most && !(score > top->at[top->most - 1].score))
        return;
    top->count += top->count < top->most;
    size_t place = top->count - 1;
    for (; place > 0 && score > top->at[place - 1].score; place--)
        top->at[place] = top->at[place - 1];
    top->at[place] = (Scored){score, item};
}
