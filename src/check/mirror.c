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
    VEC(struct block *) pending;
};

/* The derivative may free the shadow, and may rely on its being aligned like the block. */
static char *shadow_of(struct walk *walk, const char *address)
{
    struct block *block = blocks_find(address);
    if (!block)
        return (char *)address;
    if (!block->shadow) {
        uintptr_t start = (uintptr_t)block->start | WIDEST_ALIGNMENT;
        void *memory = NULL;
        if (posix_memalign(&memory, MAX(start & -start, sizeof(void *)), block->size + 1))
            abort();
        block->shadow = memset(memory, 0, block->size);
        PUSH(&walk->arena, walk->pending, block);
    }
    return block->shadow + (address - block->start);
}

char *mirror(const char *address)
{
    struct walk walk = {0};
    char *shadow = shadow_of(&walk, address);
    while (walk.pending.count) {
        const struct block *block = POP(walk.pending);
        for (size_t offset = 0; offset + sizeof(char *) <= block->size; offset += sizeof(char *)) {
            char *word;
            memcpy((void *)&word, block->start + offset, sizeof word);
            word = blocks_is_address(word) ? shadow_of(&walk, word) : NULL;
            memcpy(block->shadow + offset, (void *)&word, sizeof word);
        }
    }
    arena_release(&walk.arena);
    return shadow;
}
