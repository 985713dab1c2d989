/* The red-black tree under libstdc++'s std::map and std::set, after Cormen, Leiserson, Rivest and
 * Stein, "Introduction to Algorithms", chapter 13.
 *
 * The library's layout adds a red header node, which is the end iterator and the root's parent.
 * Its own parent is the root, and its children are the least and the greatest node. */
#include "library.h"

enum colour { RED, BLACK };
enum side { LEFT, RIGHT };

struct node {
    enum colour colour;
    struct node *parent, *left, *right;
};

/* Children are not indexed by side: a variable offset would blur the node's fields together. */
HELPER struct node *child(const struct node *node, enum side side)
{
    struct node *left = node->left, *right = node->right;
    return side == LEFT ? left : right;
}

HELPER void set_child(struct node *node, enum side side, struct node *below)
{
    struct node *left = node->left, *right = node->right;
    node->left = side == LEFT ? below : left;
    node->right = side == LEFT ? right : below;
}

HELPER void attach(struct node *node, enum side side, struct node *below)
{
    set_child(node, side, below);
    if (below)
        below->parent = node;
}

HELPER bool is_red(const struct node *node)
{
    return node && node->colour == RED;
}

/* The root is also its own grandparent, but black. */
HELPER bool is_header(const struct node *node)
{
    return node->colour == RED && node->parent->parent == node;
}

HELPER enum side side_of(const struct node *node)
{
    return node == node->parent->left ? LEFT : RIGHT;
}

HELPER struct node *outermost(struct node *node, enum side side)
{
    while (child(node, side))
        node = child(node, side);
    return node;
}

/* The next node towards `side`, or the header after the last. */
HELPER struct node *neighbour(struct node *node, enum side side)
{
    if (child(node, side))
        return outermost(child(node, side), !side);
    while (!is_header(node->parent) && node == child(node->parent, side))
        node = node->parent;
    return node->parent;
}

struct node *adcc_lib_tree_increment(struct node *node)
{
    return neighbour(node, RIGHT);
}

struct node *adcc_lib_tree_decrement(struct node *node)
{
    return is_header(node) ? node->right : neighbour(node, LEFT);
}

/* Hangs `replacement`, which may be null, where `node` hangs. */
HELPER void transplant(struct node *header, struct node *node, struct node *replacement)
{
    if (node->parent == header)
        header->parent = replacement;
    else
        set_child(node->parent, side_of(node), replacement);
    if (replacement)
        replacement->parent = node->parent;
}

/* Lowers `node` towards `side`. */
HELPER void rotate(struct node *header, struct node *node, enum side side)
{
    struct node *raised = child(node, !side);
    attach(node, !side, child(raised, side));
    transplant(header, node, raised);
    attach(raised, side, node);
}

HELPER void repair_insertion(struct node *header, struct node *node)
{
    while (node->parent != header && is_red(node->parent)) {
        struct node *parent = node->parent, *grandparent = parent->parent;
        enum side side = side_of(parent);
        struct node *uncle = child(grandparent, !side);
        grandparent->colour = RED;
        if (is_red(uncle)) {
            parent->colour = uncle->colour = BLACK;
            node = grandparent;
            continue;
        }
        if (side_of(node) != side) {
            rotate(header, parent, side);
            parent = node;
        }
        parent->colour = BLACK;
        rotate(header, grandparent, !side);
        break;
    }
    header->parent->colour = BLACK;
}

void adcc_lib_tree_insert(bool on_left, struct node *node, struct node *parent, struct node *header)
{
    enum side side = on_left ? LEFT : RIGHT;
    node->colour = RED;
    node->parent = parent;
    node->left = node->right = NULL;
    if (parent == header) {
        header->parent = header->left = header->right = node;
    } else {
        set_child(parent, side, node);
        if (parent == child(header, side))
            set_child(header, side, node);
    }
    repair_insertion(header, node);
}

/* The paths through `node`, a possibly null child of `parent`, lack one black node. */
HELPER void repair_removal(struct node *header, struct node *node, struct node *parent)
{
    while (parent != header && !is_red(node)) {
        enum side side = node == parent->left ? LEFT : RIGHT;
        struct node *sibling = child(parent, !side);
        if (is_red(sibling)) {
            sibling->colour = BLACK;
            parent->colour = RED;
            rotate(header, parent, side);
            sibling = child(parent, !side);
        }
        if (!is_red(sibling->left) && !is_red(sibling->right)) {
            sibling->colour = RED;
            node = parent;
            parent = node->parent;
            continue;
        }
        if (!is_red(child(sibling, !side))) {
            rotate(header, sibling, !side);
            sibling = sibling->parent;
        }
        sibling->colour = parent->colour;
        parent->colour = child(sibling, !side)->colour = BLACK;
        rotate(header, parent, side);
        return;
    }
    if (node)
        node->colour = BLACK;
}

/* Unlinks `node` and returns it. A node with two children leaves its place to its successor. */
struct node *adcc_lib_tree_erase(struct node *node, struct node *header)
{
    if (node == header->left)
        header->left = neighbour(node, RIGHT);
    if (node == header->right)
        header->right = neighbour(node, LEFT);
    struct node *leaving = node->left && node->right ? outermost(node->right, LEFT) : node;
    struct node *orphan = child(leaving, leaving->left ? LEFT : RIGHT), *parent = leaving->parent;
    enum colour lost = leaving->colour;
    transplant(header, leaving, orphan);
    if (leaving != node) {
        transplant(header, node, leaving);
        attach(leaving, LEFT, node->left);
        attach(leaving, RIGHT, node->right);
        leaving->colour = node->colour;
        if (parent == node)
            parent = leaving;
    }
    if (lost == BLACK)
        repair_removal(header, orphan, parent);
    return node;
}
