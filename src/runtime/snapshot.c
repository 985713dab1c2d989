/* Dense copies of the primal memory that a transposed call reads. */
#include "runtime.h"

#include <string.h>

/* Strides count elements of `width` bytes, and may be negative. */
INLINE void adcc_snapshot(char *to, const char *from, int64_t lines, int64_t length,
                          int64_t line_stride, int64_t stride, int64_t width)
{
    for (int64_t i = 0; i < lines; i++) {
        if (stride == 1)
            memcpy(to + i * length * width, from + i * line_stride * width, length * width);
        else
            for (int64_t j = 0; j < length; j++)
                memcpy(to + (i * length + j) * width, from + (i * line_stride + j * stride) * width,
                       width);
    }
}
