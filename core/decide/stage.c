/* The bound has four parts. All lengths are in the frame's scale.
 *
 * The row moves by an error e, each part of which is uniform within half of its step. No function
 * is steeper than its |w|, nor more curved than sqrt(3) |w|. So its value changes by a sum of
 * independent errors that has a deviation of at most |w| step / sqrt(12), and by a remainder of at
 * most sqrt(3) / 2 |w| |e|^2.
 *
 * Each of a vector's values is rounded up or down without bias, within its step. That changes the
 * term c K by independent errors, with a deviation of at most |c| K step |z| / 2, and by a bias of
 * at most |c| K (step |z|)^2 / 8.
 *
 * By Hoeffding's inequality, the independent errors add up to more than SIGMAS deviations with a
 * chance below 2 exp(-SIGMAS^2 / 2), even if the function is as steep as it could be.
 *
 * float32's own rounding is counted at its worst. Sums of |c| K are bounded through the sum of
 * (c K step)^2, by the inequality of Cauchy and Schwarz. */
#include "core/decide/stage.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "accel/simd/isa.h"
#include "accel/simd/winograd.h"
#include "core/base/memory.h"

static const double SIGMAS = 6.5;

#define ROUNDING (FLT_EPSILON / 2)
/* Relative errors: in a term, from its power of two, its coefficient and the sums that it joins; */
static const double TERM_ERROR =
    (6 + ROUNDED_GROUP + (double)ROUNDED_BLOCK / ROUNDED_GROUP) * ROUNDING;
/* in an exponent, for each unit of |v|^2 + |z|^2; and in a row's values. */
static const double EXPONENT_ERROR = 7 * ROUNDING;
static const double VALUE_ERROR = 4 * ROUNDING;

/* Beyond this error in an exponent, a rounded kernel value says too little about the true one. */
static const double MOST_EXPONENT_ERROR = 1;
/* A vector's weight in the bound is at least this, which covers all that underflows. */
static const double LEAST_WEIGHT = 0x1p-60;

/* On narrower rows, Winograd's products gain less than their coarser steps cost. */
static const size_t LEAST_WINOGRAD_WIDTH = 24;

/* Sums over a class's vectors of (e / step)^2, for the two parts e of a term's relative error. */
typedef struct {
    double fixed;
    double by_norm; /* which grows with |z|^2 */
} ClassErrors;

struct Stage {
    const StageBasis *basis;
    const RoundedKernels *kernels;
    RoundedVectors vectors;
    double unit; /* the largest coefficient */
    ClassErrors *errors;
    double largest_step, largest_norm;
};

static const RoundedKernels *const PLAIN_KERNELS[ISA_COUNT] = {
    [ISA_PORTABLE] = NULL,
#ifdef __x86_64__
    [ISA_AVX2] = &rounded_avx2_f32,
    [ISA_AVX512] = &rounded_avx512_f32,
#endif
};

bool stages_exist(void)
{
    return PLAIN_KERNELS[isa_chosen()];
}

static const RoundedKernels *rounded_kernels(size_t width)
{
    return winograd_chosen() && width >= LEAST_WINOGRAD_WIDTH ? &rounded_winograd
                                                              : PLAIN_KERNELS[isa_chosen()];
}

static size_t most_slots(const DecisionFunctions *functions)
{
    return functions->vectors.rows + functions->classes * (ROUNDED_GROUP - 1);
}

size_t stage_memory(const DecisionFunctions *functions, RoundedType type)
{
    size_t words = rounded_vector_words(functions->vectors.columns, type) + functions->classes;
    return most_slots(functions) * (words * sizeof(int32_t) + sizeof(RoundedScale)) +
           functions->classes * (sizeof(size_t) + sizeof(ClassErrors));
}

static double largest_size(const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    return largest;
}

static void set_coefficients(Stage *stage, size_t slot, const double *coef, double step)
{
    size_t classes = stage->vectors.classes, lane = slot % ROUNDED_GROUP;
    float *out = stage->vectors.coef + (slot - lane) * classes + lane;
    for (size_t o = 0; o < classes - 1; o++)
        out[o * ROUNDED_GROUP] = (float)(coef[o] / stage->unit);
    double weight = largest_size(coef, classes - 1) / stage->unit * step;
    out[(classes - 1) * ROUNDED_GROUP] = (float)fmax(weight * weight, LEAST_WEIGHT);
}

static void count_errors(Stage *stage, size_t class, RoundedRow vector)
{
    ClassErrors *errors = &stage->errors[class];
    errors->fixed += pow((TERM_ERROR + EXPONENT_ERROR * vector.norm) / vector.step, 2);
    errors->by_norm += pow(EXPONENT_ERROR / vector.step + vector.step / 8, 2);
    stage->largest_step = fmax(stage->largest_step, vector.step);
    stage->largest_norm = fmax(stage->largest_norm, vector.norm);
}

static bool round_vectors(Stage *stage)
{
    const StageBasis *basis = stage->basis;
    const DecisionFunctions *functions = basis->functions;
    size_t slot = 0;
    AUTO_FREE void *room = rounded_room(&basis->frame);
    AUTO_FREE float *noise = aligned_zeros(basis->frame.padded * sizeof *noise);
    if (!room || !noise)
        return false;
    Random random = {1 + stage->vectors.type};
    for (size_t c = 0; c < functions->classes; c++) {
        for (size_t v = functions->class_start[c]; v < functions->class_start[c + 1]; v++, slot++) {
            frame_draw_noise(&basis->frame, &random, noise);
            RoundedRow vector = stage->kernels->round_vector(&stage->vectors, slot,
                                                             &functions->vectors, v, noise, room);
            set_coefficients(stage, slot, functions->coef + v * (functions->classes - 1),
                             vector.step);
            count_errors(stage, c, vector);
        }
        slot = stage->vectors.class_start[c + 1] = divide_up(slot, ROUNDED_GROUP) * ROUNDED_GROUP;
    }
    return EXPONENT_ERROR * stage->largest_norm < MOST_EXPONENT_ERROR;
}

Stage *stage_new(const StageBasis *basis, RoundedType type)
{
    const DecisionFunctions *functions = basis->functions;
    size_t classes = functions->classes, slots = most_slots(functions);
    Stage *stage = NEW_ARRAY(Stage, 1);
    if (!stage)
        return NULL;
    *stage = (Stage){
        .basis = basis,
        .kernels = rounded_kernels(basis->frame.width),
        .vectors = {type, &basis->frame, classes, NEW_ARRAY(size_t, classes + 1),
                    NEW_ARRAY(int32_t, slots * rounded_vector_words(basis->frame.width, type)),
                    NEW_ARRAY(RoundedScale, slots), NEW_ARRAY(float, slots *classes)},
        .unit = largest_size(functions->coef, functions->vectors.rows * (classes - 1)),
        .errors = NEW_ARRAY(ClassErrors, classes),
    };
    const RoundedVectors *vectors = &stage->vectors;
    if (vectors->class_start && vectors->words && vectors->scales && vectors->coef &&
        stage->errors && isnormal(stage->unit) && round_vectors(stage))
        return stage;
    stage_free(stage);
    return NULL;
}

void stage_free(Stage *stage)
{
    if (!stage)
        return;
    free(stage->vectors.class_start);
    free(stage->vectors.words);
    free(stage->vectors.scales);
    free(stage->vectors.coef);
    free(stage->errors);
    free(stage);
}

bool stage_scratch_init(StageScratch *scratch, const Stage *stage)
{
    const RoundedVectors *vectors = &stage->vectors;
    size_t bytes =
        rounded_words(vectors->frame->width, vectors->type) * sizeof *scratch->panel.words;
    *scratch = (StageScratch){
        .panel = {.words = aligned_zeros(bytes), .room = rounded_room(vectors->frame)},
        .sums = calloc(vectors->classes, sizeof *scratch->sums),
        .squares = calloc(vectors->classes, sizeof *scratch->squares),
    };
    return scratch->panel.words && scratch->panel.room && scratch->sums && scratch->squares;
}

void stage_scratch_clear(StageScratch *scratch)
{
    free(scratch->panel.words);
    free(scratch->panel.room);
    free(scratch->sums);
    free(scratch->squares);
}

void stage_decide(const Stage *stage, StageScratch *scratch, const AccelMatrix *z,
                  const uint32_t *rows, size_t count, double *values)
{
    const StageBasis *basis = stage->basis;
    size_t classes = stage->vectors.classes, pairs = class_pairs(classes);
    stage->kernels->round_rows(&scratch->panel, &stage->vectors, z, rows, count);
    for (size_t r = 0; r < count; r++)
        for (size_t pair = 0; pair < pairs; pair++)
            values[rows[r] * pairs + pair] = -basis->functions->rho[pair];
    for (size_t own = 0; own < classes; own++) {
        memset(scratch->sums, 0, classes * sizeof *scratch->sums);
        stage->kernels->sum(&scratch->panel, &stage->vectors, own, scratch->sums);
        for (size_t o = 0; o < classes - 1; o++)
            for (size_t r = 0, pair = pair_of(classes, own, o); r < count; r++)
                values[rows[r] * pairs + pair] += stage->unit * scratch->sums[o][r];
        memcpy(scratch->squares[own], scratch->sums[classes - 1], sizeof *scratch->sums);
    }
}

void stage_doubts(const Stage *stage, const StageScratch *scratch, size_t r, double *doubts)
{
    const RoundedRow *row = &scratch->panel.rows[r];
    double length = sqrt(row->norm);
    double exponent_error = SIGMAS * stage->largest_step * length / 2 +
                            EXPONENT_ERROR * (stage->largest_norm + row->norm);
    /* The bound is taken from the rounded kernel values, and holds for any within this factor. */
    double growth = exponent_error < MOST_EXPONENT_ERROR ? exp(2 * exponent_error) : INFINITY;
    double row_deviation = row->step / sqrt(12);
    /* An error in the row's norm multiplies all terms alike, and their sum is at most |w|. */
    double norm_error = ((double)stage->vectors.frame->width / 8 + 8) * ROUNDING * row->norm;
    double row_remainder = sqrt(3) / 2 * row->error + VALUE_ERROR * length + norm_error;

    size_t classes = stage->vectors.classes;
    for (size_t i = 0, pair = 0; i < classes; i++) {
        for (size_t j = i + 1; j < classes; j++, pair++) {
            const ClassErrors *a = &stage->errors[i], *b = &stage->errors[j];
            double steepness = stage->basis->steepness[pair];
            double terms =
                growth * stage->unit * sqrt(scratch->squares[i][r] + scratch->squares[j][r]);
            double from_row = steepness * row_deviation, from_vectors = terms * length / 2;
            doubts[pair] =
                SIGMAS * sqrt(from_row * from_row + from_vectors * from_vectors) +
                steepness * row_remainder +
                terms * (sqrt(a->fixed + b->fixed) + sqrt(a->by_norm + b->by_norm) * row->norm);
        }
    }
}
