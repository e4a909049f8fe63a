/* The kernels' dialect in OpenCL C; cuda.cu defines the same names.
 * The build appends the other files. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef uint uint32_t;
typedef ulong uint64_t;
typedef REAL Real;

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define GREEDY_KERNEL KERNEL
#define DEVICE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local  /* on a pointer */
#define SHARED __local /* on a variable */

#define thread_index() ((uint32_t)get_local_id(0))
#define group_x() ((uint32_t)get_group_id(0))
#define group_y() ((uint32_t)get_group_id(1))
#define sync_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define float_bits(x) as_uint(x)
#define double_bits(x) as_ulong(x)
#define raise_to(highest, value) atomic_max(highest, value)
#define rough_reciprocal(x) native_recip(x)
