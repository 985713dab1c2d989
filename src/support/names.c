/* Plain names are found by bisection. Patterns are tried in order, and their literal prefixes
 * turn nearly every name away before fnmatch sees it. */
#include "support/names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    const char *text;
    size_t prefix;
    const void *row;
};

struct names {
    VEC(struct entry) plain, patterns;
};

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->text, ((const struct entry *)b)->text);
}

static void add_row(struct arena *arena, struct names *names, const void *row)
{
    char *rest = arena_printf(arena, "%s", *(const char *const *)row);
    for (char *word; (word = strtok_r(rest, " ", &rest));) {
        struct entry entry = {word, strcspn(word, "*?["), row};
        if (word[entry.prefix])
            PUSH(arena, names->patterns, entry);
        else
            PUSH(arena, names->plain, entry);
    }
}

struct names *names_index(struct arena *arena, const void *rows, size_t count, size_t row_size)
{
    struct names *names = NEW(arena, struct names);
    for (size_t i = 0; i < count; i++)
        add_row(arena, names, (const char *)rows + i * row_size);
    if (names->plain.count)
        qsort(names->plain.at, names->plain.count, sizeof(struct entry), compare_entries);
    return names;
}

const void *names_find(const struct names *names, const char *name)
{
    const struct entry key = {.text = name}, *found = NULL;
    if (names->plain.count)
        found = bsearch(&key, names->plain.at, names->plain.count, sizeof key, compare_entries);
    if (found)
        return found->row;
    EACH(i, names->patterns) {
        const struct entry *pattern = &names->patterns.at[i];
        if (!strncmp(pattern->text, name, pattern->prefix) && !fnmatch(pattern->text, name, 0))
            return pattern->row;
    }
    return NULL;
}
