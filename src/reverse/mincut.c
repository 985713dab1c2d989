#include "reverse/mincut.h"

#include <string.h>

enum { STEPS_PER_ARC = 400, LEAST_STEPS = 1 << 22 };

/* Arcs 2k and 2k + 1 are each other's reverse; 0 ends a list. */
struct network {
    unsigned nodes;
    unsigned *first, *current, *level, *queue;
    unsigned *next, *to;
    int64_t *room;
    int64_t steps;
};

static void add_arc(struct network *n, unsigned index, unsigned from, unsigned to, int64_t room)
{
    n->to[index] = to;
    n->room[index] = room;
    n->next[index] = n->first[from];
    n->first[from] = index;
}

static bool find_levels(struct network *n)
{
    memset(n->level, 0, n->nodes * sizeof *n->level);
    memcpy(n->current, n->first, n->nodes * sizeof *n->first);
    unsigned count = 1;
    n->queue[0] = MINCUT_SOURCE;
    n->level[MINCUT_SOURCE] = 1;
    n->steps -= n->nodes;
    for (unsigned i = 0; i < count; i++)
        for (unsigned arc = n->first[n->queue[i]]; arc; arc = n->next[arc], n->steps--)
            if (n->room[arc] && !n->level[n->to[arc]]) {
                n->level[n->to[arc]] = n->level[n->queue[i]] + 1;
                n->queue[count++] = n->to[arc];
            }
    return n->level[MINCUT_SINK];
}

static int64_t push(struct network *n, unsigned node, int64_t most)
{
    if (node == MINCUT_SINK)
        return most;
    int64_t pushed = 0;
    for (unsigned *arc = &n->current[node]; *arc && n->steps-- > 0; *arc = n->next[*arc]) {
        if (!n->room[*arc] || n->level[n->to[*arc]] != n->level[node] + 1)
            continue;
        int64_t flow = push(n, n->to[*arc], MIN(most - pushed, n->room[*arc]));
        n->room[*arc] -= flow;
        n->room[*arc ^ 1] += flow;
        pushed += flow;
        if (pushed == most)
            break;
    }
    return pushed;
}

const bool *mincut(struct arena *arena, unsigned nodes, arc_list arcs)
{
    unsigned slots = 2 * arcs.count + 2;
    struct network n = {
        .nodes = nodes,
        .first = NEW_ARRAY(arena, unsigned, nodes),
        .current = NEW_ARRAY(arena, unsigned, nodes),
        .level = NEW_ARRAY(arena, unsigned, nodes),
        .queue = NEW_ARRAY(arena, unsigned, nodes),
        .next = NEW_ARRAY(arena, unsigned, slots),
        .to = NEW_ARRAY(arena, unsigned, slots),
        .room = NEW_ARRAY(arena, int64_t, slots),
        .steps = LEAST_STEPS + (int64_t)STEPS_PER_ARC * arcs.count,
    };
    EACH(i, arcs) {
        add_arc(&n, 2 * i + 2, arcs.at[i].from, arcs.at[i].to, arcs.at[i].capacity);
        add_arc(&n, 2 * i + 3, arcs.at[i].to, arcs.at[i].from, 0);
    }
    while (find_levels(&n)) {
        if (n.steps <= 0)
            return NULL;
        push(&n, MINCUT_SOURCE, MINCUT_INFINITE);
    }
    bool *reached = NEW_ARRAY(arena, bool, nodes);
    for (unsigned i = 0; i < nodes; i++)
        reached[i] = n.level[i];
    return reached;
}
