/* Any aligned word that holds an address is taken for a pointer, as a conservative collector does.
 * One that points outside every block, to a function for instance, is its own shadow. */
#include "check/mirror.h"

#include "check/blocks.h"
#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_ALIGNMENT = 4096 };

struct walk {
    struct arena arena;
    unsigned lane, width;
    VEC(struct block *) pending;
};

/* The derivative may free the shadow, and may rely on its being aligned like the block. */
static char *shadow_of(struct walk *walk, const char *address)
{
    struct block *block = blocks_find(address);
    if (!block)
        return (char *)address;
    if (!block->shadows)
        block->shadows = calloc(walk->width, sizeof *block->shadows);
    if (!block->shadows[walk->lane]) {
        uintptr_t start = (uintptr_t)block->start | WIDEST_ALIGNMENT;
        void *memory = NULL;
        if (posix_memalign(&memory, MAX(start & -start, sizeof(void *)), block->size + 1))
            abort();
        block->shadows[walk->lane] = memset(memory, 0, block->size);
        PUSH(&walk->arena, walk->pending, block);
    }
    return block->shadows[walk->lane] + (address - block->start);
}

char *mirror(const char *address, unsigned lane, unsigned width)
{
    struct walk walk = {.lane = lane, .width = width};
    char *shadow = shadow_of(&walk, address);
    while (walk.pending.count) {
        const struct block *block = POP(walk.pending);
        for (size_t offset = 0; offset + sizeof(char *) <= block->size; offset += sizeof(char *)) {
            char *word;
            memcpy((void *)&word, block->start + offset, sizeof word);
            word = blocks_is_address(word) ? shadow_of(&walk, word) : NULL;
            memcpy(block->shadows[lane] + offset, (void *)&word, sizeof word);
        }
    }
    arena_release(&walk.arena);
    return shadow;
}
