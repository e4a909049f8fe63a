/* The types of the kernels' ports. Each is as wide as its port, so that no burst depends on Vitis
 * proving that narrow accesses are consecutive. The kernels only copy and index them. */
#pragma once

#include <stdint.h>

#ifdef __SYNTHESIS__
#include <hls_vector.h>

typedef hls::vector<float, 16> FloatWord;
typedef hls::vector<double, 8> DoubleWord;
typedef hls::vector<int16_t, 4> Cell;
#else
typedef float FloatWord __attribute__((vector_size(64)));
typedef double DoubleWord __attribute__((vector_size(64)));
typedef int16_t Cell __attribute__((vector_size(8)));
#endif
