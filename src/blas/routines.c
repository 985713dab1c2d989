/* Each rule is the routine's tangent, in place: Y and X in a step stand for their derivatives, and
 * M for its value at that point. The reverse rule is the same steps, transposed and backwards. */
#include "blas/routines.h"

#include "support/arena.h"

#include <string.h>

/* clang-format off */
#define CALL                   {STEP_CALL, 0, 0, NULL, NULL, NULL}
#define END                    {STEP_END, 0, 0, NULL, NULL, NULL}
#define ADD(y, s, x)           {STEP_LINEAR, ACTION_ADD, s, y, NULL, x}
#define PRODUCT(y, s, m, x)    {STEP_LINEAR, ACTION_PRODUCT, s, y, m, x}
#define MULTIPLE(y, m, scalar) {STEP_LINEAR, ACTION_MULTIPLE, '1', y, m, scalar}
#define COPY(y, x)             {STEP_LINEAR, ACTION_COPY, '1', y, NULL, x}
#define SCALE(y, s)            {STEP_LINEAR, ACTION_SCALE, s, y, NULL, NULL}
#define MULTIPLY(y, s, m)      {STEP_LINEAR, ACTION_MULTIPLY, s, y, m, NULL}
#define SOLVE(y, m)            {STEP_LINEAR, ACTION_SOLVE, '1', y, m, NULL}
#define PERMUTE(y, pivots)     {STEP_LINEAR, ACTION_PERMUTE, '1', y, pivots, NULL}
/* Computes a matrix that a later step has as its M. */
#define VALUES(action, y, m, x) {STEP_VALUES, ACTION_##action, '1', y, m, x}

static const struct step dot[] = {CALL, PRODUCT("r", '1', "A'", "B"), PRODUCT("r", '1', "B'", "A"), END};
static const struct step nrm2[] = {CALL, PRODUCT("r", '/', "A'", "A"), END};
static const struct step asum[] = {CALL, VALUES(SIGN, "Z", NULL, "A"), PRODUCT("r", '1', "Z'", "A"), END};
static const struct step axpy[] = {ADD("C", 'a', "A"), MULTIPLE("C", "A", "a"), CALL, END};
static const struct step scal[] = {SCALE("C", 'a'), MULTIPLE("C", "C", "a"), CALL, END};
static const struct step copy[] = {COPY("C", "A"), CALL, END};

/* C = b C + ... */
static const struct step beta[] = {SCALE("C", 'b'), MULTIPLE("C", "C", "b"), END};

/* C += a A B */
static const struct step product[] = {
    CALL, PRODUCT("C", 'a', "A", "B"), PRODUCT("C'", 'a', "B'", "A'"),
    MULTIPLE("W", "B", "a"), PRODUCT("C", '1', "A", "W"), END};

/* C += a A A' */
static const struct step rank_k[] = {
    CALL, PRODUCT("C$", 'a', "A", "A'"),
    MULTIPLE("W", "A", "a"), PRODUCT("C", '1', "A", "W'"), END};

/* C += a (A B' + B A') */
static const struct step rank_2k[] = {
    CALL, PRODUCT("C$", 'a', "A", "B'"), PRODUCT("C$", 'a', "B", "A'"),
    MULTIPLE("W", "B", "a"), PRODUCT("C$", '1', "A", "W'"), END};

/* C = a A C */
static const struct step triangular_product[] = {
    MULTIPLY("C", 'a', "A"), PRODUCT("C'", 'a', "C'", "A'"),
    MULTIPLE("W", "C", "a"), PRODUCT("C", '1', "A", "W"), CALL, END};

/* A X = a C, so A dX = d(a C) - dA X. */
static const struct step triangular_solve[] = {
    SCALE("C", 'a'), MULTIPLE("C", "C", "a"), CALL,
    PRODUCT("C'", '-', "C'", "A'"), SOLVE("C", "A"), END};

/* A = L L', so dL = L f(inverse(L) dA inverse(L')), where f takes the lower triangle and halves the
 * diagonal (Murray, "Differentiation of the Cholesky decomposition", 2016). */
static const struct step cholesky[] = {
    CALL, SCALE("A", '!'), ADD("W", '1', "A~"), SOLVE("W", "A"), SOLVE("W'", "A"), SCALE("W=", 'h'),
    SCALE("W'<", '0'), MULTIPLY("W", '1', "A"), COPY("A", "W"), END};

/* L Z = C and L' X = Z. */
static const struct step cholesky_solve[] = {
    CALL, VALUES(PRODUCT, "Z", "A'", "C"),
    PRODUCT("C'", '-', "Z'", "A'"), SOLVE("C", "A"),
    PRODUCT("C'", '-', "C'", "A"), SOLVE("C", "A'"), END};

/* P A = L U. In the leading square S, W = inverse(L) dS inverse(U) is inverse(L) dL below the
 * diagonal and dU inverse(U) elsewhere. What lies below S is R U, and what lies beside it L E. */
static const struct step lu[] = {
    SCALE("A", '!'), PERMUTE("A", "P"), COPY("W", "S"), SOLVE("W", "L"), SOLVE("W'", "U'"),
    SCALE("S", '0'), PRODUCT("S", '1', "L", "W<"), PRODUCT("S'", '1', "U'", "W]'"),
    PRODUCT("R", '-', "R", "U"), SOLVE("R'", "U'"),
    PRODUCT("E'", '-', "E'", "L'"), SOLVE("E", "L"), END};
static const struct step call[] = {CALL, END};

/* L Z = P C, U V = Z and V = Q X. With TRANS the factors change places, and Q is P's pivots. */
static const struct step lu_solve[] = {
    CALL, VALUES(COPY, "V", NULL, "C"), VALUES(PERMUTE, "V", "Q", NULL), VALUES(PRODUCT, "Z", "U", "V"),
    PERMUTE("C", "P"), PRODUCT("C'", '-', "Z'", "L'"), SOLVE("C", "L"),
    PRODUCT("C'", '-', "V'", "U'"), SOLVE("C", "U"), PERMUTE("C", "Q'"), END};

/* A dX = dC - dA X, while dA is still that of the matrix and not of its factors. */
static const struct step solve[] = {
    CALL, PRODUCT("C'", '-', "C'", "A'"), PERMUTE("C", "P"), SOLVE("C", "L"), SOLVE("C", "U"), END};

#define FACTORS "A:mn P:l1 W:ll S=A:ll L=A:ll:[1 U=A:ll:] R=A:el:r E=A:lf:c"

static const struct routine routines[] = {
    {"dot",   "nAiBi",         "",    "A:n1 B:n1 r:11",                dot, NULL},
    {"nrm2",  "nAi",           "",    "A:n1 r:11",                     nrm2, NULL},
    {"asum",  "nAi",           "",    "A:n1:+ Z:n1 r:11",              asum, NULL},
    {"axpy",  "naAiCi",        "C",   "A:n1 C:n1",                     axpy, NULL},
    {"scal",  "naCi",          "C",   "C:n1:+",                        scal, NULL},
    {"copy",  "nAiCi",         "C",   "A:n1 C:n1",                     copy, NULL},

    {"gemv",  "tmnaAlBibCi",   "C",   "A:oq:t B:q1 C:o1 W:q1",         beta, product},
    {"ger",   "mnaAiBiCl",     "C",   "A:m1 B:n1:' C:mn W:1n",         product, NULL},
    {"symv",  "unaAlBibCi",    "C",   "A:nn:u~ B:n1 C:n1 W:n1",        beta, product},
    {"spmv",  "unaABibCi",     "C",   "A:nn:u~p B:n1 C:n1 W:n1",       beta, product},
    {"trmv",  "utdnAlCi",      "C",   "A:nn:udt C:n1 W:n1",            triangular_product, NULL},
    {"trsv",  "utdnAlCi",      "C",   "A:nn:udt C:n1",                 triangular_solve, NULL},

    {"gemm",  "tTmnkaAlBlbCl", "C",   "A:mk:t B:kn:T C:mn W:kn",       beta, product},
    {"symm",  "sumnaAlBlbCl",  "C",   "A:pp:u~ B:pq:s C:pq:s W:pq",    beta, product},
    {"syrk",  "utnkaAlbCl",    "C",   "A:nk:t C:nn:u W:nk",            beta, rank_k},
    {"syr2k", "utnkaAlBlbCl",  "C",   "A:nk:t B:nk:t C:nn:u W:nk",     beta, rank_2k},
    {"trmm",  "sutdmnaAlCl",   "C",   "A:pp:udts C:pq:s W:pq",         triangular_product, NULL},
    {"trsm",  "sutdmnaAlCl",   "C",   "A:pp:udts C:pq:s",              triangular_solve, NULL},

    {"lacpy", "gmnAlCl",       "C",   "A:mn:g C:mn:g",                 copy, NULL},
    {"lascl", "g__xymnCl!",    "C!",  "C:mn:g",                        scal, NULL},
    {"potrf", "unAl!",         "A!",  "A:nn:uv W:nn",                  cholesky, NULL},
    {"potrs", "unkAlCl!",      "C!",  "A:nn:uv C:nk Z:nk",             cholesky_solve, NULL},
    {"trtrs", "utdnkAlCl!",    "C!",  "A:nn:udt C:nk",                 triangular_solve, NULL},
    {"getrf", "mnAlP!",        "AP!", FACTORS,                         call, lu},
    {"getrs", "tnkAlPCl!",     "C!",  "L=A:nn:t[x U=A:nn:t]y P:x1 Q=P:y1 C:nk V:nk Z:nk", lu_solve, NULL},
    {"gesv",  "nkAlPCl!",      "APC!", FACTORS " C:nk",                solve, lu},
};
/* clang-format on */

static bool is_suffix(const char *text)
{
    static const char *const suffixes[] = {"", "_", "64_", "_64", "_64_"};
    for (size_t i = 0; i < COUNT(suffixes); i++)
        if (strcmp(text, suffixes[i]) == 0)
            return true;
    return false;
}

struct blas_symbol blas_symbol(const char *name)
{
    static const char prefix[] = "cblas_";
    struct blas_symbol symbol = {.cblas = strncmp(name, prefix, strlen(prefix)) == 0};
    name += symbol.cblas ? strlen(prefix) : 0;
    symbol.precision = *name++;
    for (size_t i = 0; (symbol.precision == 's' || symbol.precision == 'd') && i < COUNT(routines);
         i++) {
        size_t length = strlen(routines[i].name);
        if (strncmp(name, routines[i].name, length) == 0 && is_suffix(name + length)) {
            symbol.routine = &routines[i];
            symbol.suffix = name + length;
        }
    }
    return symbol;
}
