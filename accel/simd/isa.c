#include "accel/simd/isa.h"

#include <stdlib.h>
#include <string.h>

#include "accel/simd/winograd.h"

const char *const ISA_NAMES[ISA_COUNT] = {"portable", "avx2", "avx512"};

static Isa best_isa(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}

Isa isa_chosen(void)
{
    const char *asked = getenv("SVMPOOL_ISA");
    Isa best = best_isa();
    for (Isa isa = ISA_PORTABLE; asked && isa < best; isa++)
        if (strcmp(asked, ISA_NAMES[isa]) == 0)
            return isa;
    return best;
}

#ifdef __x86_64__
/* AVX2 has too few registers to gain, and Intel's wide adders are its multipliers. */
bool winograd_chosen(void)
{
    const char *asked = getenv("SVMPOOL_WINOGRAD");
    return isa_chosen() == ISA_AVX512 &&
           (asked && *asked ? strcmp(asked, "0") != 0 : __builtin_cpu_is("amd"));
}
#endif
