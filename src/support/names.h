/* Finds the row of a table that a symbol's name belongs to. */
#ifndef ADCC_SUPPORT_NAMES_H
#define ADCC_SUPPORT_NAMES_H

#include "support/arena.h"

struct names;

/* Each row starts with a string of names and fnmatch patterns, separated by spaces. */
struct names *names_index(struct arena *arena, const void *rows, size_t count, size_t row_size);
#define NAMES_INDEX(arena, table) names_index(arena, table, COUNT(table), sizeof *(table))

/* The row that spells the name out, else the first with a pattern for it, else NULL. */
const void *names_find(const struct names *names, const char *name);

#endif
