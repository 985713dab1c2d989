/* The little of CUDA and HIP that the test kernels use, for a compiler with neither installed. */
#ifndef GPU_H
#define GPU_H

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define CONSTANT __attribute__((constant))
#define INLINE static inline __attribute__((device, always_inline))

extern DEVICE int enzyme_const, enzyme_dup;
extern "C" DEVICE void __enzyme_autodiff(void *, ...);
extern "C" DEVICE void __enzyme_fwddiff(void *, ...);

#ifdef __NVPTX__
#define MATH(name) __nv_##name
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define INDEX (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + THREAD)
#define BARRIER() __syncthreads()
INLINE int word_down(int x, int by)
{
    return __nvvm_shfl_sync_down_i32(-1, x, by, 31);
}
INLINE int word_across(int x, int mask)
{
    return __nvvm_shfl_sync_bfly_i32(-1, x, mask, 31);
}
INLINE int word_from(int x, int lane)
{
    return __nvvm_shfl_sync_idx_i32(-1, x, lane, 31);
}
#else
#define MATH(name) __ocml_##name##_f64
#define THREAD (int)__builtin_amdgcn_workitem_id_x()
#define INDEX (int)(__builtin_amdgcn_workgroup_id_x() * 64 + THREAD)
#define BARRIER()                                                                                  \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),          \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
INLINE int word_from(int x, int lane)
{
    return __builtin_amdgcn_ds_bpermute(4 * ((THREAD & 32) | (lane & 31)), x);
}
INLINE int word_down(int x, int by)
{
    return word_from(x, THREAD + (THREAD % 32 + by < 32 ? by : 0));
}
INLINE int word_across(int x, int mask)
{
    return word_from(x, THREAD ^ mask);
}
#endif

extern "C" DEVICE double MATH(sin)(double), MATH(exp)(double), MATH(rsqrt)(double),
    MATH(tanh)(double), MATH(pow)(double, double);

/* As the vendors' headers do it: a word at a time. */
template <class Real> INLINE Real shuffle(int (*move)(int, int), Real x, int operand)
{
    int words[2] = {0, 0};
    __builtin_memcpy(words, &x, sizeof x);
    words[0] = move(words[0], operand);
    if (sizeof x > sizeof *words)
        words[1] = move(words[1], operand);
    __builtin_memcpy(&x, words, sizeof x);
    return x;
}

INLINE void atomic_add(double *address, double x)
{
    __atomic_fetch_add(address, x, __ATOMIC_RELAXED);
}

#endif
