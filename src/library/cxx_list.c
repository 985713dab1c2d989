/* The node functions of libstdc++'s std::list: a ring, doubly linked through a header node. */
#include "library.h"

struct node {
    struct node *next, *previous;
};

HELPER void join(struct node *first, struct node *second)
{
    first->next = second;
    second->previous = first;
}

void adcc_lib_list_hook(struct node *node, struct node *position)
{
    join(position->previous, node);
    join(node, position);
}

void adcc_lib_list_unhook(struct node *node)
{
    join(node->previous, node->next);
}

/* Moves the nodes from `first` up to `end` in front of `position`. */
void adcc_lib_list_transfer(struct node *position, struct node *first, struct node *end)
{
    if (position == end)
        return;
    struct node *last = end->previous;
    join(first->previous, end);
    join(position->previous, first);
    join(last, position);
}

void adcc_lib_list_reverse(struct node *header)
{
    struct node *node = header;
    do {
        struct node *next = node->next;
        node->next = node->previous;
        node->previous = next;
        node = next;
    } while (node != header);
}

/* Makes `header` the head of the nodes that `owner` had, from `first` to `last`. */
HELPER void adopt(struct node *header, struct node *owner, struct node *first, struct node *last)
{
    if (first == owner) {
        join(header, header);
    } else {
        join(header, first);
        join(last, header);
    }
}

void adcc_lib_list_swap(struct node *a, struct node *b)
{
    struct node *first = a->next, *last = a->previous;
    adopt(a, b, b->next, b->previous);
    adopt(b, a, first, last);
}
