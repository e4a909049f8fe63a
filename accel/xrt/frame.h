/* How a matrix's rows become the 16-bit kernel's: `scale` times the row less `centre`, with each
 * column at its `place`, and then rounded to a step. A sample of the rows decides all of these. */
#pragma once

#include <math.h>

#include "accel/accel.h"
#include "hls/rtl/contract.h"

enum {
    FRAME_PLACES = ROWS16_MAX_WORDS * ROWS16_LANES
};

/* As in a Rows16Entry. Zeros are no step. */
typedef struct {
    unsigned step, shift;
} Step;

typedef struct {
    uint32_t place[FRAME_PLACES];  /* by column. The rarest come last, so that rows end early */
    uint32_t column[FRAME_PLACES]; /* by place */
    bool in_order;                 /* the rows are dense, and their values keep their order */
    double centre[FRAME_PLACES];   /* by place */
    size_t centred;                /* places, after which the centre is zero */
    double scale;
    Step common; /* if the values are whole multiples of something, a step that divides it */
} Frame;

/* The kernel is RBF or linear, and x has at most FRAME_PLACES columns. For free(). */
MUST_CHECK Frame *frame_new(const AccelMatrix *x, const AccelKernel *kernel, unsigned threads,
                            AccelError *error);

/* The step that stands for this size, rounded as by ceil() or rint(), unless it is too large. */
Step step_of(double size, double (*to_whole)(double));

static inline double step_size(Step step)
{
    return ldexp(step.step, -ROWS16_PRODUCT_BITS / 2 - (int)step.shift);
}
