#pragma once

/* For a function whose constant arguments choose the code that is compiled. */
#define SPECIALISED static inline __attribute__((always_inline))
/* For a short loop over values that must stay in registers. */
#define UNROLLED _Pragma("GCC unroll 16")
