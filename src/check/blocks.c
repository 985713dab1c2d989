/* A search tree in which overlapping blocks compare equal. */
#include "check/blocks.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

/* The program has one address space, and its hooks take no context. */
static void *tree;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void blocks_lock(void)
{
    pthread_mutex_lock(&lock);
}

void blocks_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static int compare(const void *first, const void *second)
{
    const struct block *a = first, *b = second;
    return ((uintptr_t)a->start > (uintptr_t)b->start + b->size) -
           ((uintptr_t)b->start > (uintptr_t)a->start + a->size);
}

static struct block *overlapping(const char *start, size_t size)
{
    void *node = tfind(&(struct block){.start = (char *)start, .size = size}, &tree, compare);
    return node ? *(struct block **)node : NULL;
}

struct block *blocks_find(const char *address)
{
    return overlapping(address, 0);
}

static void forget(const char *start, size_t size)
{
    for (struct block *old; (old = overlapping(start, size));) {
        tdelete(old, &tree, compare);
        old->gone = true;
        if (!old->chart)
            free(old);
    }
}

void blocks_add(char *start, size_t size, size_t kind)
{
    struct block *block = start ? malloc(sizeof *block) : NULL;
    if (!block)
        return;
    *block = (struct block){.start = start, .size = size, .kind = (enum block_kind)kind};
    blocks_lock();
    forget(start, size);
    tsearch(block, &tree, compare);
    blocks_unlock();
}

void blocks_remove(char *start)
{
    blocks_lock();
    forget(start, 0);
    blocks_unlock();
}

bool blocks_is_address(const char *word)
{
    uint64_t bits = (uintptr_t)word;
    return bits >> 32 && !(bits >> 48);
}
