#include "core/decide/frame.h"

#include <math.h>

#include "accel/matrix.h"
#include "core/base/memory.h"

static void list_runs(Frame *frame, const double *largest)
{
    for (size_t c = 0; c < frame->columns; c++) {
        if (largest[c] == 0)
            continue;
        if (c == 0 || largest[c - 1] == 0)
            frame->runs[frame->run_count++].first = c;
        frame->runs[frame->run_count - 1].count++;
        frame->width++;
    }
    frame->padded = divide_up(frame->width, FRAME_PADDING) * FRAME_PADDING;
}

bool frame_init(Frame *frame, const DecisionFunctions *functions)
{
    const AccelMatrix *x = &functions->vectors;
    *frame = (Frame){x->columns, NEW_ARRAY(ColumnRun, x->columns / 2 + 1),
                     .scale = sqrt(2 * functions->kernel.gamma),
                     .centre = NEW_ARRAY(double, x->columns)};
    AUTO_FREE double *values = NEW_ARRAY(double, x->columns);
    AUTO_FREE double *largest = NEW_ARRAY(double, x->columns);
    if (!frame->runs || !frame->centre || !values || !largest)
        return false;
    double share = 1 / (double)x->rows;
    for (size_t v = 0; v < x->rows; v++) {
        row_to_doubles(x, v, 0, x->columns, values);
        for (size_t c = 0; c < x->columns; c++) {
            frame->centre[c] += share * values[c];
            largest[c] = fabs(values[c]) > largest[c] ? fabs(values[c]) : largest[c];
        }
    }
    list_runs(frame, largest);
    frame->dither = frame->width ? aligned_zeros(frame->padded * sizeof *frame->dither) : NULL;
    if (frame->dither)
        frame_draw_noise(frame, &(Random){0}, frame->dither);
    return frame->dither != NULL;
}

void frame_clear(Frame *frame)
{
    free(frame->runs);
    free(frame->centre);
    free(frame->dither);
}

void frame_draw_noise(const Frame *frame, Random *random, float *noise)
{
    for (size_t j = 0; j < frame->width; j += 2) {
        uint64_t bits = random_bits(random);
        noise[j] = 0x1p-32F * (float)(int32_t)bits;
        noise[j + 1] = 0x1p-32F * (float)(int32_t)(bits >> 32);
    }
    if (frame->width % 2)
        noise[frame->width] = 0;
}
