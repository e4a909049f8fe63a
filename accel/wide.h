#pragma once

/* For a function whose plain loops gain from wider vectors: it is compiled for those too, and the
 * loader picks one. Without fused multiply-adds, both give the same bits. */
#ifdef __x86_64__
#define ALSO_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_WIDE
#endif
