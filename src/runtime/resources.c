/* The memory resources of libstdc++'s std::pmr, which a program reaches through tables of virtual
 * functions that are not in its IR. They hand out and take back bytes, and compute nothing. */
#include "runtime.h"

#include <stdatomic.h>

/* Two destructors, then allocation, release and comparison. */
enum { METHODS = 5, RESOURCES = 5, POOL_WORDS = 64 };

struct resource {
    const void *const *methods;
};

typedef void pool_constructor(struct resource *pool, const size_t options[2],
                              struct resource *upstream);
typedef void pool_destructor(struct resource *pool);

struct resource *new_delete_resource(void) __asm__("_ZNSt3pmr19new_delete_resourceEv");
struct resource *null_resource(void) __asm__("_ZNSt3pmr20null_memory_resourceEv");
extern const void *const monotonic_table[] __asm__("_ZTVNSt3pmr25monotonic_buffer_resourceE");
pool_constructor open_pool __asm__(
    "_ZNSt3pmr28unsynchronized_pool_resourceC1ERKNS_12pool_optionsEPNS_15memory_resourceE");
pool_constructor open_shared_pool __asm__(
    "_ZNSt3pmr26synchronized_pool_resourceC1ERKNS_12pool_optionsEPNS_15memory_resourceE");
pool_destructor close_pool __asm__("_ZNSt3pmr28unsynchronized_pool_resourceD1Ev");
pool_destructor close_shared_pool __asm__("_ZNSt3pmr26synchronized_pool_resourceD1Ev");

/* The library exports no table for a pool, so one is made to ask. */
static const void *const *pool_methods(pool_constructor *open, pool_destructor *close)
{
    _Alignas(max_align_t) struct resource pool[POOL_WORDS];
    open(pool, (const size_t[2]){0}, new_delete_resource());
    const void *const *methods = pool->methods;
    close(pool);
    return methods;
}

static const void *const *find_methods(int resource)
{
    return resource == 0   ? new_delete_resource()->methods
           : resource == 1 ? monotonic_table + 2
           : resource == 2 ? null_resource()->methods
           : resource == 3 ? pool_methods(open_pool, close_pool)
                           : pool_methods(open_shared_pool, close_shared_pool);
}

OUTLINE bool adcc_is_foreign_to_resources(const void *function)
{
    static const void *const *_Atomic known[RESOURCES];
    for (int i = 0; i < RESOURCES; i++) {
        if (!known[i])
            known[i] = find_methods(i);
        for (int j = 0; j < METHODS; j++)
            if (known[i][j] == function)
                return false;
    }
    return true;
}
