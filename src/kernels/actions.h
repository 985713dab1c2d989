/* The linear maps that derivatives of BLAS and LAPACK are made of. adcc's own code shares this file
 * with the kernels. Y and X are shadows; M and s come from the primal. */
#ifndef ADCC_KERNELS_ACTIONS_H
#define ADCC_KERNELS_ACTIONS_H

enum action {
    ACTION_ADD,      /* Y += s X */
    ACTION_PRODUCT,  /* Y += s M X */
    ACTION_MULTIPLE, /* Y += s M x, for a scalar x */
    ACTION_COPY,     /* Y = X */
    ACTION_SCALE,    /* Y = s Y */
    ACTION_MULTIPLY, /* Y = s M Y, for a triangular M */
    ACTION_SOLVE,    /* Y = s inverse(M) Y, likewise */
    ACTION_PERMUTE,  /* the rows of Y are exchanged as the pivots M say; backwards if M is a row */
    ACTION_SIGN,     /* Y = sign(X), which is not linear */
};

/* How a matrix is stored. Adding to it is the transpose of reading it: what falls outside its parts
 * is dropped, or if it is mirrored is added to the other side. */
enum shape {
    SHAPE_UPPER = 1 << 0, /* the three parts */
    SHAPE_LOWER = 1 << 1,
    SHAPE_DIAGONAL = 1 << 2,
    SHAPE_FULL = 7,
    SHAPE_UNIT = 1 << 3,     /* the diagonal is ones, which have no derivative */
    SHAPE_MIRRORED = 1 << 4, /* the other triangle repeats this one */
    SHAPE_DOUBLED = 1 << 5,  /* and the diagonal counts twice: it is T + T' */
    SHAPE_PACKED = 1 << 6,   /* the lines of the triangle follow each other with no gaps */
    SHAPE_BANDED = 1 << 7,   /* not supported */
    SHAPE_WIDE = 1 << 8,     /* pivots of 64 bits */
};

/* How the kernels call BLAS: as the program does. */
enum abi { ABI_FORTRAN, ABI_CBLAS, ABI_CBLAS_WIDE };

#endif
