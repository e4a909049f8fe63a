/* The instruction sets for which vector code is compiled, and the choice among them. */
#pragma once

typedef enum {
    ISA_PORTABLE, /* 128-bit vectors: SSE2, NEON or whatever the compiler has */
    ISA_AVX2,     /* with FMA */
    ISA_AVX512,   /* with VNNI */
    ISA_COUNT,
} Isa;

extern const char *const ISA_NAMES[ISA_COUNT];

/* The best that this processor has, or a lower one that SVMPOOL_ISA names. */
Isa isa_chosen(void);
