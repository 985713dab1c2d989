#include "support/spelling.h"

#include <string.h>

enum { LONGEST_WORD = 64 };

/* Insertions, deletions, substitutions and swaps of neighbours each cost one. */
static size_t edit_distance(const char *a, size_t m, const char *b, size_t n)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[m][n];
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
    size_t m = strlen(spelling->typed), n = strlen(candidate);
    if (m > LONGEST_WORD || n > LONGEST_WORD)
        return;
    size_t distance = edit_distance(spelling->typed, m, candidate, n);
    if (distance <= (m + 1) / 3 && (!spelling->best || distance < spelling->distance)) {
        spelling->best = candidate;
        spelling->distance = distance;
    }
}

void spelling_suggest(const struct spelling *spelling, struct diag *diag, const char *prefix)
{
    if (spelling->best)
        diag_report(diag, DIAG_HELP, NULL, "did you mean '%s%s'?", prefix, spelling->best);
}
