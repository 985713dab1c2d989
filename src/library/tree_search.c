/* The trees of search.h. A node is laid out as glibc's, which keeps its
 * colour in the low bit of its left link, so that the library's functions may go on with a tree. */
#include "library.h"

#include <search.h>
#include <stdlib.h>

typedef int comparator(const void *, const void *);

enum { LEFT, RIGHT, RED = 1 };

struct node {
    const void *key;
    uintptr_t links[2];
};

HELPER uintptr_t colour_of(const uintptr_t *link)
{
    return *link & RED;
}

HELPER struct node *node_at(const uintptr_t *link)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a tagged address */
    return (struct node *)(*link & ~(uintptr_t)RED);
}

HELPER void set_link(uintptr_t *link, struct node *node)
{
    *link = (uintptr_t)node | colour_of(link);
}

HELPER bool is_red(const struct node *node)
{
    return node && colour_of(&node->links[LEFT]);
}

HELPER void paint(struct node *node, bool red)
{
    node->links[LEFT] = (node->links[LEFT] & ~(uintptr_t)RED) | red;
}

/* Lifts the child on that side of the node at the link. */
HELPER void rotate(uintptr_t *link, int side)
{
    struct node *top = node_at(link), *child = node_at(&top->links[side]);
    set_link(&top->links[side], node_at(&child->links[!side]));
    set_link(&child->links[!side], top);
    set_link(link, child);
}

/* The links to a node, to its parent and to its grandparent. */
struct path {
    uintptr_t *links[3];
};

/* Makes the node red. If its parent is red too, the middle one of the three comes to the top. */
HELPER struct path redden(struct path path)
{
    struct node *node = node_at(path.links[0]);
    paint(node, true);
    if (!path.links[2] || !is_red(node_at(path.links[1])))
        return path;
    struct node *grandparent = node_at(path.links[2]);
    int outer = path.links[1] == &grandparent->links[RIGHT];
    if (path.links[0] != &node_at(path.links[1])->links[outer])
        rotate(path.links[1], !outer);
    rotate(path.links[2], outer);
    struct node *top = node_at(path.links[2]);
    paint(grandparent, true);
    paint(top, false);
    return top == node ? (struct path){{path.links[2]}}
                       : (struct path){{&top->links[outer], path.links[2]}};
}

/* Splits each node with two red children on the way down (Guibas and Sedgewick, 1978). */
void *adcc_lib_tsearch(const void *key, uintptr_t *root, comparator *compare)
{
    if (!root)
        return NULL;
    if (*root)
        paint(node_at(root), false);
    struct path path = {{root}};
    for (struct node *node; (node = node_at(path.links[0]));) {
        int order = compare(key, node->key);
        if (!order)
            return node;
        struct node *left = node_at(&node->links[LEFT]), *right = node_at(&node->links[RIGHT]);
        if (is_red(left) && is_red(right)) {
            paint(left, false);
            paint(right, false);
            path = redden(path);
        }
        path = (struct path){{&node->links[order > 0], path.links[0], path.links[1]}};
    }
    struct node *fresh = malloc(sizeof *fresh);
    if (fresh) {
        *fresh = (struct node){key, {0, 0}};
        set_link(path.links[0], fresh);
        redden(path);
    }
    return fresh;
}

void *adcc_lib_tfind(const void *key, const uintptr_t *root, comparator *compare)
{
    for (struct node *node; root && (node = node_at(root));) {
        int order = compare(key, node->key);
        if (!order)
            return node;
        root = &node->links[order > 0];
    }
    return NULL;
}

static void walk(const struct node *node, void (*visit)(const void *, VISIT, int), int depth)
{
    const struct node *left = node_at(&node->links[LEFT]), *right = node_at(&node->links[RIGHT]);
    visit(node, left || right ? preorder : leaf, depth);
    if (!left && !right)
        return;
    if (left)
        walk(left, visit, depth + 1);
    visit(node, postorder, depth);
    if (right)
        walk(right, visit, depth + 1);
    visit(node, endorder, depth);
}

void adcc_lib_twalk(const struct node *root, void (*visit)(const void *, VISIT, int))
{
    if (root && visit)
        walk(root, visit, 0);
}

void adcc_lib_tdestroy(struct node *root, void (*release)(const void *))
{
    if (!root)
        return;
    adcc_lib_tdestroy(node_at(&root->links[LEFT]), release);
    adcc_lib_tdestroy(node_at(&root->links[RIGHT]), release);
    release(root->key);
    free(root);
}
