/* A node's number is a hash of its text, with the new numbers of the nodes that it refers to. A
 * distinct node, which may refer to itself, is known instead by the first function that uses it and
 * its position there. The definitions are sorted by number, after everything else. */
#include "driver/renumber.h"

#include "support/map.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A reference grows from at least two characters to at most ten. */
enum { NUMBERS = 100000000, GROWTH = 5 };

struct node {
    const char *line; /* that defines it; then the same with new numbers */
    char sigil;       /* ! for metadata, # for attributes */
    uintptr_t number; /* 0 until it is chosen */
    bool entered;
};

struct renumberer {
    struct arena *arena;
    struct map nodes; /* by old number and sigil */
    struct map taken;
    const char *owner; /* the function being read, or nothing */
    unsigned distinct; /* nodes so far in it */
};

static uint64_t hash(const char *text)
{
    uint64_t value = 0xcbf29ce484222325U; /* FNV-1a */
    for (; *text; text++)
        value = (value ^ (unsigned char)*text) * 0x100000001b3U;
    return value;
}

/* The next `!12` or `#12` outside strings, or the end of the line. */
static const char *next_reference(const char *text)
{
    for (; *(text += strcspn(text, "\"!#")); text += *text != '\0')
        if (*text == '"')
            text = strchrnul(text + 1, '"');
        else if (isdigit((unsigned char)text[1]))
            break;
    return text;
}

static const void *key_of(const char *reference, char **end)
{
    return (const void *)(2 * (uintptr_t)strtoul(reference + 1, end, 10) + (*reference == '#') + 1);
}

static void choose_number(struct renumberer *r, struct node *node, const char *identity)
{
    node->number = hash(identity) % NUMBERS + 1;
    while (!map_add(r->arena, &r->taken, (const void *)node->number))
        node->number++;
}

static const char *rewrite(struct renumberer *r, const char *line);

static uintptr_t number_of(struct renumberer *r, struct node *node)
{
    const char *contents = strstr(node->line, " = ");
    if (!node->number &&
        (node->entered || !strncmp(contents, " = distinct", strlen(" = distinct"))))
        choose_number(r, node, arena_printf(r->arena, "%s %u", r->owner, r->distinct++));
    if (node->entered)
        return node->number;
    node->entered = true;
    contents = rewrite(r, contents);
    if (!node->number)
        choose_number(r, node, contents);
    node->line = arena_printf(r->arena, "%s%ju%s", node->sigil == '#' ? "attributes #" : "!",
                              (uintmax_t)node->number, contents);
    return node->number;
}

static const char *rewrite(struct renumberer *r, const char *line)
{
    char *done = arena_alloc(r->arena, strlen(line) * GROWTH + 1), *next = done;
    for (const char *reference; *(reference = next_reference(line));) {
        char *end;
        struct node *node = map_get(&r->nodes, key_of(reference, &end));
        next += sprintf(next, "%.*s%ju", (int)(reference + 1 - line), line,
                        (uintmax_t)number_of(r, node));
        line = end;
    }
    memcpy(next, line, strlen(line) + 1);
    return done;
}

static int compare_nodes(const void *first, const void *second)
{
    const struct node *a = *(struct node *const *)first, *b = *(struct node *const *)second;
    return a->sigil != b->sigil ? b->sigil - a->sigil
                                : (a->number > b->number) - (a->number < b->number);
}

const char *renumber(struct arena *arena, const char *text)
{
    struct renumberer r = {.arena = arena, .owner = ""};
    VEC(const char *) lines = {0};
    VEC(struct node *) nodes = {0};
    char *rest = arena_printf(arena, "%s", text);
    for (char *line; (line = strsep(&rest, "\n"));) {
        /* A label's comment lists its predecessors in an order that other functions affect. */
        if (isdigit((unsigned char)*line))
            line[strcspn(line, " ")] = '\0';
        const char *reference = next_reference(line);
        if (*reference &&
            (reference == line || !strncmp(line, "attributes ", strlen("attributes ")))) {
            PUSH(arena, nodes, NEW(arena, struct node));
            *LAST(nodes) = (struct node){.line = line, .sigil = *reference};
            map_put(arena, &r.nodes, key_of(reference, NULL), LAST(nodes));
        } else if (*line || (lines.count && *LAST(lines))) {
            PUSH(arena, lines, line);
        }
    }

    char *buffer = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&buffer, &size);
    EACH(i, lines) {
        const char *line = lines.at[i], *name = strchr(line, '@');
        if (*line && !isspace((unsigned char)*line) && (name || *line == '!')) {
            name = name ? name : line;
            r.owner = arena_printf(arena, "%.*s", (int)strcspn(name, "( "), name);
            r.distinct = 0;
        }
        fprintf(out, "%s\n", *line == ';' ? line : rewrite(&r, line));
    }
    EACH(i, nodes)
        number_of(&r, nodes.at[i]);
    if (nodes.count)
        qsort((void *)nodes.at, nodes.count, sizeof *nodes.at, compare_nodes);
    EACH(i, nodes)
        fprintf(out, "%s\n", nodes.at[i]->line);
    fclose(out);
    text = arena_printf(arena, "%s", buffer);
    free(buffer);
    return text;
}
