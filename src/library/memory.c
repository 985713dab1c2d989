/* Allocation and copying, in terms of malloc, free and LLVM's memory intrinsics. */
#include "library.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void *__rust_alloc(size_t size, size_t alignment);
void __rust_dealloc(void *block, size_t size, size_t alignment);
__attribute__((noreturn)) void __chk_fail(void);

HELPER size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

HELPER void *reallocate(void *old, size_t size)
{
    if (old && !size) {
        free(old);
        return NULL;
    }
    void *fresh = malloc(size);
    if (old && fresh) {
        memcpy(fresh, old, smaller(malloc_usable_size(old), size));
        free(old);
    }
    return fresh;
}

void *adcc_lib_realloc(void *old, size_t size)
{
    return reallocate(old, size);
}

void *adcc_lib_reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return reallocate(old, bytes);
    errno = ENOMEM;
    return NULL;
}

void *adcc_lib_rust_realloc(void *old, size_t old_size, size_t alignment, size_t size)
{
    void *fresh = __rust_alloc(size, alignment);
    if (fresh) {
        memcpy(fresh, old, smaller(old_size, size));
        __rust_dealloc(old, old_size, alignment);
    }
    return fresh;
}

int adcc_lib_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

void *adcc_lib_memcpy(void *to, const void *from, size_t size)
{
    return memcpy(to, from, size);
}

void *adcc_lib_mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

void *adcc_lib_memmove(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

void *adcc_lib_memset(void *to, int byte, size_t size)
{
    return memset(to, byte, size);
}

void adcc_lib_bcopy(const void *from, void *to, size_t size)
{
    memmove(to, from, size);
}

void adcc_lib_bzero(void *to, size_t size)
{
    memset(to, 0, size);
}

void adcc_lib_explicit_bzero(void *to, size_t size)
{
    memset(to, 0, size);
}

/* The forms that _FORTIFY_SOURCE calls. */
#define CHECKED(name, source_type)                                                                 \
    void *adcc_lib___##name##_chk(void *to, source_type source, size_t size, size_t room)          \
    {                                                                                              \
        if (size > room)                                                                           \
            __chk_fail();                                                                          \
        return adcc_lib_##name(to, source, size);                                                  \
    }

CHECKED(memcpy, const void *)
CHECKED(mempcpy, const void *)
CHECKED(memmove, const void *)
CHECKED(memset, int)
