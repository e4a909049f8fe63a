/* The kernels' dialect in CUDA C++; opencl.cl defines the same names. */
#include "abi.h"
#include "analytics_abi.h"

#include <math.h>

typedef REAL Real;

#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP)
/* It takes all the registers that it can use, where ptxas would spill some to fit one more group.
 */
#define GREEDY_KERNEL extern "C" __global__ void __launch_bounds__(GROUP, 1)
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
#define raise_to(highest, value) atomicMax(highest, value)

DEVICE float rough_reciprocal(float x)
{
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

#include "jobs.cl"

#include "dual.cl"

#include "analytics.cl"
#include "choose.cl"
#include "rows.cl"
#include "solve.cl"
