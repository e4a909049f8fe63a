/* The instructions that only compute. The approximate ones are as exact as the host's library. */
#include "tests/cuda_sim/ptx.h"
#include "tests/cuda_sim/trap.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each of PTX's types, as C has it; and its bits in a register, and back. */
#define INTEGER(name, Type, Unsigned)                                                              \
    typedef Type name;                                                                             \
    static inline name name##_of(uint64_t bits)                                                    \
    {                                                                                              \
        return (name)bits;                                                                         \
    }                                                                                              \
    static inline uint64_t name##_bits(name value)                                                 \
    {                                                                                              \
        return (Unsigned)value;                                                                    \
    }
#define REAL(name, Type, Unsigned)                                                                 \
    typedef Type name;                                                                             \
    typedef union {                                                                                \
        Unsigned bits;                                                                             \
        name value;                                                                                \
    } name##_cell;                                                                                 \
    static inline name name##_of(uint64_t bits)                                                    \
    {                                                                                              \
        return (name##_cell){(Unsigned)bits}.value;                                                \
    }                                                                                              \
    static inline uint64_t name##_bits(name value)                                                 \
    {                                                                                              \
        return (name##_cell){.value = value}.bits;                                                 \
    }

INTEGER(u16, uint16_t, uint16_t)
INTEGER(u32, uint32_t, uint32_t)
INTEGER(u64, uint64_t, uint64_t)
INTEGER(s16, int16_t, uint16_t)
INTEGER(s32, int32_t, uint32_t)
INTEGER(s64, int64_t, uint64_t)
REAL(f32, float, uint32_t)
REAL(f64, double, uint64_t)

static u64 nonzero(u64 divisor)
{
    if (!divisor)
        trap("an integer is divided by 0");
    return divisor;
}

/* A product of floats is exact in a double, and the sum's error is found as by Knuth. */
static f32 fma_down(f32 a, f32 b, f32 c)
{
    f64 product = (f64)a * b, sum = product + c, part = sum - product;
    f64 error = (product - (sum - part)) + (c - part);
    f32 nearest = (f32)sum;
    return nearest > sum || (nearest == sum && error < 0) ? nextafterf(nearest, -INFINITY)
                                                          : nearest;
}

static f32 flushed(f32 value)
{
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

/* It reads and writes only the upper halves. */
static f64 rough_reciprocal(f64 value)
{
    const u64 upper = 0xffffffff00000000;
    return f64_of(f64_bits(1 / f64_of(f64_bits(value) & upper)) & upper);
}

#define OPERATION(id, mnemonic, Result, Operand, expression)                                       \
    static inline uint64_t id##_once(uint64_t a_bits, uint64_t b_bits, uint64_t c_bits)            \
    {                                                                                              \
        __attribute__((unused)) Operand a = Operand##_of(a_bits), b = Operand##_of(b_bits),        \
                                        c = Operand##_of(c_bits);                                  \
        return Result##_bits((Result)(expression));                                                \
    }                                                                                              \
    static void id(const Lanes *lanes, uint64_t *d, const uint64_t *a, const uint64_t *b,          \
                   const uint64_t *c)                                                              \
    {                                                                                              \
        if (lanes->count == THREADS) {                                                             \
            _Pragma("omp simd") for (size_t t = 0; t < THREADS; t++) d[t] =                        \
                id##_once(a[t], b[t], c[t]);                                                       \
            return;                                                                                \
        }                                                                                          \
        for (size_t l = 0; l < lanes->count; l++) {                                                \
            size_t t = lanes->thread[l];                                                           \
            d[t] = id##_once(a[t], b[t], c[t]);                                                    \
        }                                                                                          \
    }
#include "tests/cuda_sim/operations.def"
#undef OPERATION

Operation *operation_named(const char *mnemonic)
{
    static const struct {
        const char *mnemonic;
        Operation *operation;
    } OPERATIONS[] = {
#define OPERATION(id, mnemonic, Result, Operand, expression) {mnemonic, id},
#include "tests/cuda_sim/operations.def"
    };
    for (size_t o = 0; o < sizeof OPERATIONS / sizeof *OPERATIONS; o++)
        if (strcmp(OPERATIONS[o].mnemonic, mnemonic) == 0)
            return OPERATIONS[o].operation;
    return NULL;
}
