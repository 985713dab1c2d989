/* Reductions. Included by fortran_numeric.c once for each precision. */

REAL FLANG(K(SumReal))(const struct vector *array, PLACE, int dim, const struct descriptor *mask);
REAL FLANG(K(Norm2_))(const struct vector *array, PLACE, int dim);

HELPER REAL F(real_at)(const struct descriptor *array, int64_t number, int part)
{
    return ((const REAL *)element(array, number))[part];
}

HELPER COMPLEX F(complex_at)(const struct descriptor *array, int64_t number)
{
    return MAKE(F(real_at)(array, number, 0), F(real_at)(array, number, 1));
}

/* The runtime compensates its sums and scales its norms, so it gets a copy to work on. */
HELPER struct vector F(detached_copy)(struct selection selection, int part)
{
    REAL *values = (REAL *)allocate_bytes(selection.run.count * sizeof(REAL));
    int64_t count = 0;
    EACH_SELECTED(i, selection)
    values[count++] = F(adcc_detach)(F(real_at)(selection.array, i, part));
    return vector_at(values, K(TYPE_REAL), sizeof(REAL), count);
}

HELPER REAL F(sum_of_parts)(struct selection selection, int part)
{
    struct vector copy = F(detached_copy)(selection, part);
    void *values = copy.base;
    REAL value = FLANG(K(SumReal))(&copy, NULL, 0, 0, NULL), like = 0;
    free(values);
    EACH_SELECTED(i, selection)
    like += F(real_at)(selection.array, i, part);
    return F(adcc_attach)(value, like);
}

HELPER REAL F(sum_of)(struct selection selection)
{
    return F(sum_of_parts)(selection, 0);
}

HELPER COMPLEX F(complex_sum_of)(struct selection selection)
{
    return MAKE(F(sum_of_parts)(selection, 0), F(sum_of_parts)(selection, 1));
}

/* Dividing by the norm itself keeps the squares in range. At zero the derivative is zero. */
HELPER REAL F(norm_of)(struct selection selection)
{
    struct vector copy = F(detached_copy)(selection, 0);
    void *values = copy.base;
    REAL norm = FLANG(K(Norm2_))(&copy, NULL, 0, 0), squares = 0;
    free(values);
    if (norm == 0)
        return norm;
    EACH_SELECTED(i, selection)
    {
        REAL scaled = F(real_at)(selection.array, i, 0) / norm;
        squares += scaled * scaled;
    }
    return F(adcc_attach)(norm, norm * F(sqrt)(squares));
}

HELPER REAL F(product_of)(struct selection selection)
{
    REAL total = 1;
    EACH_SELECTED(i, selection)
    total *= F(real_at)(selection.array, i, 0);
    return total;
}

HELPER COMPLEX F(complex_product_of)(struct selection selection)
{
    COMPLEX total = 1;
    EACH_SELECTED(i, selection)
    total *= F(complex_at)(selection.array, i);
    return total;
}

/* The first of equals wins, and a NaN only if there is nothing else. */
HELPER REAL F(extreme_of)(struct selection selection, bool greatest)
{
    REAL best = greatest ? -LIMIT(MAX) : LIMIT(MAX);
    bool found = false;
    EACH_SELECTED(i, selection)
    {
        REAL value = F(real_at)(selection.array, i, 0);
        if (!found || isnan(best) || (greatest ? value > best : value < best))
            best = value;
        found = true;
    }
    return best;
}

HELPER REAL F(maximum_of)(struct selection selection)
{
    return F(extreme_of)(selection, true);
}

HELPER REAL F(minimum_of)(struct selection selection)
{
    return F(extreme_of)(selection, false);
}

#ifndef TOTAL
#define TOTAL(name, reduce)                                                                        \
    REAL FLANG_BODY(K(name))(const struct descriptor *array, PLACE, UNUSED int dim,                \
                             const struct descriptor *mask)                                        \
    {                                                                                              \
        return F(reduce)(select_all(array, mask));                                                 \
    }
#define COMPLEX_TOTAL(name, reduce)                                                                \
    void FLANG_BODY(K(name))(COMPLEX * result, const struct descriptor *array, PLACE,              \
                             UNUSED int dim, const struct descriptor *mask)                        \
    {                                                                                              \
        *result = F(reduce)(select_all(array, mask));                                              \
    }
#endif

TOTAL(SumReal, sum_of)
TOTAL(ProductReal, product_of)
TOTAL(MaxvalReal, maximum_of)
TOTAL(MinvalReal, minimum_of)
COMPLEX_TOTAL(CppSumComplex, complex_sum_of)
COMPLEX_TOTAL(CppProductComplex, complex_product_of)

REAL FLANG_BODY(K(Norm2_))(const struct descriptor *array, PLACE, UNUSED int dim)
{
    return F(norm_of)(select_all(array, NULL));
}
