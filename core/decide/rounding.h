/* The half of rounded_kernels.c that turns vectors and rows into integers. */
#pragma once

#include <math.h>

#include "accel/matrix.h"
#ifdef WINOGRAD
#include "core/decide/products_winograd.h"
#else
#include "core/decide/products_plain.h"
#endif

/* A finer step would be lost in float32's own rounding. */
static const float LEAST_STEP = 0x1p-18F;
static const double MOST_NORM = 1e20;

/* A row on its way to integers. */
typedef struct {
    float *values;  /* centred and scaled, and padded with zeros */
    int32_t *whole; /* the same in steps */
    void *spare;
    size_t vecs;
    double outside; /* what the other columns add to the norm */
    float norm;     /* squared; if it is infinite, the values are zeros */
    float step;
} Rounding;

/* Returns the squared length of the row's part in the columns that are not features. */
static double gather_features(const Frame *frame, const AccelMatrix *x, size_t row, double *given,
                              float *features)
{
    double outside = 0, scale = frame->scale;
    size_t c = frame->runs->first;
    for (RowEntry entry = row_entries_in(x, row, 0, c); next_entry(&entry);)
        outside += pow(entry.value * scale, 2);
    row_to_doubles(x, row, c, frame->columns - c, given + c);
    for (const ColumnRun *run = frame->runs; run < frame->runs + frame->run_count; run++) {
        for (; c < run->first; c++)
            outside += pow(given[c] * scale, 2);
        for (size_t end = c + run->count; c < end; c++)
            *features++ = (float)((given[c] - frame->centre[c]) * scale);
    }
    for (RowEntry entry = row_entries_in(x, row, c, x->columns); next_entry(&entry);)
        outside += pow(entry.value * scale, 2);
    return outside;
}

static Rounding move_row(const Frame *frame, const AccelMatrix *x, size_t number, void *room)
{
    float *values = room;
    int32_t *whole = (int32_t *)(values + frame->padded);
    double *spare = (double *)(whole + frame->padded);
    Rounding row = {values, whole, spare, divide_up(frame->width, LANES),
                    .outside = gather_features(frame, x, number, spare, values)};
    Vec squares = {0};
    for (size_t k = 0; k < row.vecs; k++)
        squares += ((Vec *)values)[k] * ((Vec *)values)[k];
    row.norm = (float)vec_sum(squares);
    if (row.norm > MOST_NORM) {
        row.norm = INFINITY;
        memset(values, 0, frame->width * sizeof *values);
    }
    return row;
}

static void round_row(Rounding *row, RoundedType type, Limits limits, const float *noise)
{
    const Vec *values = (const Vec *)row->values;
    Vec largest = {0};
    for (size_t k = 0; k < row->vecs; k++)
        largest = vec_max(largest, vec_max(values[k], -values[k]));
    float squares = isinf(row->norm) ? 0 : row->norm;
    if (type == ROUNDED_BYTES)
        squares = longest_sum(row->values, row->vecs * LANES);
    row->step = fmaxf(fmaxf(vec_largest(largest) / limits.value, sqrtf(squares) / limits.length),
                      LEAST_STEP);

    float per_step = 1 / row->step;
    for (size_t k = 0; k < row->vecs; k++)
        ((Bits *)row->whole)[k] = (Bits)(values[k] * per_step + ((const Vec *)noise)[k] + ROUNDER) -
                                  (Bits)vec_all(ROUNDER);
}

/* Narrows the integers into the spare room, where they are read as words. */
static const Word *pack_words(const Rounding *row, RoundedType type, int offset)
{
    void *room = row->spare;
    const int32_t *whole = row->whole;
    size_t count = row->vecs * LANES;
    if (type == ROUNDED_BYTES)
        for (size_t j = 0; j < count; j++)
            ((uint8_t *)room)[j] = (uint8_t)(whole[j] + offset);
    else
        for (size_t j = 0; j < count; j++)
            ((int16_t *)room)[j] = (int16_t)whole[j];
    return room;
}

typedef double Doubles __attribute__((vector_size(SIMD_BYTES)));
typedef float HalfVec __attribute__((vector_size(SIMD_BYTES / 2), may_alias));
typedef int32_t HalfBits __attribute__((vector_size(SIMD_BYTES / 2), may_alias));

static RoundedRow round_vector(RoundedVectors *vectors, size_t slot, const AccelMatrix *x,
                               size_t number, const float *noise, void *room)
{
    const Frame *frame = vectors->frame;
    RoundedType type = vectors->type;
    Rounding row = move_row(frame, x, number, room);
    round_row(&row, type, VECTOR_LIMITS[type], noise);

    double dithered = 0, norm = isinf(row.norm) ? INFINITY : 0;
    Doubles products = {0}, squares = {0};
    for (size_t k = 0; k < 2 * row.vecs; k++) {
        Doubles values = __builtin_convertvector(((const HalfVec *)row.values)[k], Doubles);
        squares += values * values;
        products += __builtin_convertvector(((const HalfBits *)row.whole)[k], Doubles) *
                    __builtin_convertvector(((const HalfVec *)frame->dither)[k], Doubles);
    }
    for (size_t lane = 0; lane < LANES / 2; lane++) {
        dithered += products[lane];
        norm += squares[lane];
    }
    vectors->scales[slot] =
        (RoundedScale){row.step, (float)(-dithered * row.step), (float)(-M_LOG2E / 2 * norm)};

    const Word *words = pack_words(&row, type, 0);
    size_t lane = slot % ROUNDED_GROUP;
    store_vector(type, words, rounded_words(frame->width, type),
                 vectors->words + (slot - lane) * rounded_vector_words(frame->width, type) + lane);
    return (RoundedRow){.step = row.step, .norm = norm};
}

static RoundedRow describe_row(const Rounding *row, const Frame *frame)
{
    Vec squares = {0}, errors = {0};
    for (size_t k = 0; k < row->vecs; k++) {
        Vec whole = __builtin_convertvector(((const Bits *)row->whole)[k], Vec);
        Vec value = row->step * (whole - ((const Vec *)frame->dither)[k]);
        Vec error = value - ((const Vec *)row->values)[k];
        squares += value * value;
        errors += error * error;
    }
    double norm = row->norm + row->outside < MOST_NORM ? vec_sum(squares) + row->outside : INFINITY;
    return (RoundedRow){row->step, norm, vec_sum(errors)};
}

static void round_rows(RoundedPanel *panel, const RoundedVectors *vectors, const AccelMatrix *z,
                       const uint32_t *rows, size_t count)
{
    const Frame *frame = vectors->frame;
    RoundedType type = vectors->type;
    panel->count = count;
    for (size_t r = 0; r < count; r++) {
        Rounding row = move_row(frame, z, rows[r], panel->room);
        round_row(&row, type, ROW_LIMITS[type], frame->dither);
        panel->rows[r] = describe_row(&row, frame);
        panel->step[r] = (float)(M_LOG2E * row.step);
        panel->term[r] = (float)(-M_LOG2E / 2 * panel->rows[r].norm);

        const Word *words = pack_words(&row, type, BYTE_OFFSET);
        size_t word_count = rounded_words(frame->width, type);
        panel->start[r] = row_start_word(type, words, word_count);
        for (size_t w = 0; w < word_count; w++)
            panel->words[w][r] = words[w];
    }
}
