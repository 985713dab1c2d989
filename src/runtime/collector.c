/* What derivatives need of Julia's collector. See spaces/julia.h for the functions that stand in
 * for Julia's own.
 *
 * The roots of a tape lie in frames like those that compiled Julia code keeps on its stack, and are
 * linked into the same list. Adding one never collects, and needs no write barrier. */
#include "runtime.h"

#include <stdlib.h>

typedef __attribute__((address_space(10))) void tracked;
typedef __attribute__((address_space(11))) void derived;
typedef __attribute__((address_space(13))) void loaded;
typedef __attribute__((address_space(11))) struct {
    uint64_t length;
    void *data;
} memory;

enum { ROOT = 4, FRAME_ROOTS = 126, RECENT_ROOTS = 4, INLINE_DATA = 16 };

struct frame {
    size_t size; /* ROOT for each root */
    struct frame *previous;
    tracked *roots[];
};

struct frame **top_frame(void) __asm__("julia.get_pgcstack");
tracked *allocate(void *task, uint64_t bytes, tracked *type) __asm__("julia.gc_alloc_obj");
loaded *mark_loaded(tracked *owner, void *data) __asm__("julia.gc_loaded");
char *address_of(derived *pointer) __asm__("julia.pointer_from_objref");
tracked *jl_alloc_genericmemory_unchecked(void *thread, uint64_t bytes, void *type);

INLINE tracked *adcc_gc_memory(void *thread, uint64_t bytes, void *type, uint64_t length)
{
    tracked *object = jl_alloc_genericmemory_unchecked(thread, bytes, type);
    ((memory *)object)->length = length;
    return object;
}

INLINE tracked *adcc_gc_inline_memory(void *task, uint64_t bytes, tracked *type, uint64_t length)
{
    tracked *object = allocate(task, INLINE_DATA + bytes, type);
    ((memory *)object)->length = length;
    ((memory *)object)->data = address_of((derived *)object) + INLINE_DATA;
    return object;
}

INLINE void *adcc_gc_data(uint64_t bytes, tracked *object)
{
    (void)bytes;
    return ((memory *)object)->data;
}

INLINE loaded *adcc_gc_loaded(void *data, tracked *owner)
{
    return mark_loaded(owner, data);
}

/* Frames of the derivative's own may still lie above the anchor, if it is about to throw. */
static void adcc_gc_close(void *block, uintptr_t outer, uintptr_t unused)
{
    struct frame *anchor = block, **link = top_frame();
    (void)unused;
    while (*link != anchor)
        link = &(*link)->previous;
    while ((uintptr_t)anchor->previous != outer) {
        struct frame *frame = anchor->previous;
        anchor->previous = frame->previous;
        free(frame);
    }
    *link = anchor->previous;
}

OUTLINE struct frame *adcc_gc_grow(struct frame *anchor)
{
    struct frame *frame = malloc(sizeof *frame + FRAME_ROOTS * sizeof *frame->roots);
    if (!frame)
        adcc_stop("out of memory for the tape");
    *frame = (struct frame){0, anchor->previous};
    return anchor->previous = frame;
}

/* The anchor is an empty frame. Callees put theirs above it, and the tape puts its own below. */
OUTLINE void adcc_gc_open(struct tape *tape)
{
    struct frame *anchor = adcc_tape_reserve(tape, sizeof *anchor, 8), **top = top_frame();
    *anchor = (struct frame){0, *top};
    adcc_tape_defer(tape, adcc_gc_close, anchor, (uintptr_t)*top, 0);
    adcc_gc_grow(anchor);
    tape->roots = *top = anchor;
}

/* Keeps the object alive until the tape is closed. */
OUTLINE void adcc_gc_root(struct tape *tape, tracked *object)
{
    struct frame *frame = tape->roots->previous;
    size_t count = frame->size / ROOT;
    for (size_t back = 1; back <= RECENT_ROOTS && back <= count; back++)
        if (frame->roots[count - back] == object)
            return;
    if (count == FRAME_ROOTS)
        frame = adcc_gc_grow(tape->roots);
    frame->roots[frame->size / ROOT] = object;
    frame->size += ROOT;
}
