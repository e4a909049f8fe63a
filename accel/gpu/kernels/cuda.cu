/* The kernels' dialect in CUDA C++; opencl.cl defines the same names. */
#include "abi.h"
#include "analytics_abi.h"

#include <math.h>

typedef REAL Real;

#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP)
#define DEVICE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define restrict __restrict__

#define thread_index() threadIdx.x
#define group_x() blockIdx.x
#define group_y() blockIdx.y
#define sync_group() __syncthreads()
#define float_bits(x) __float_as_uint(x)
#define double_bits(x) ((uint64_t)__double_as_longlong(x))

/* An atomic maximum, called by all of a group's threads together. */
DEVICE void raise_to(uint32_t *highest, uint32_t value)
{
    value = __reduce_max_sync(0xffffffff, value);
    if (threadIdx.x % 32 == 0)
        atomicMax(highest, value);
}

#include "dual.cl"

#include "analytics.cl"
#include "choose.cl"
#include "rows.cl"
#include "solve.cl"
