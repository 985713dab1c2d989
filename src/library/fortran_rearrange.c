/* The intrinsics that move elements of any type into a new array. */
#include "fortran.h"

HELPER void start_result(struct descriptor *result, const struct descriptor *source)
{
    adopt_type(result, source);
    allocate_result(result);
}

HELPER void start_vector(struct descriptor *result, const struct descriptor *source, int64_t count)
{
    set_bounds(result, 0, 1, count);
    start_result(result, source);
}

HELPER void start_shaped(struct descriptor *result, const struct descriptor *source,
                         const struct descriptor *shape)
{
    for (int k = 0; k < result->rank; k++)
        set_bounds(result, k, 1, extent(shape, k));
    start_result(result, source);
}

HELPER char *place(const struct descriptor *result, int64_t number)
{
    return result->base + number * result->element_size;
}

HELPER void put(const struct descriptor *result, int64_t number, const char *value)
{
    memcpy(place(result, number), value, result->element_size);
    deepen_elements(place(result, number), 1, result);
}

void FLANG_BODY(Transpose)(struct descriptor *result, const struct descriptor *matrix, PLACE)
{
    int64_t rows = extent(matrix, 0), columns = extent(matrix, 1);
    set_bounds(result, 0, 1, columns);
    set_bounds(result, 1, 1, rows);
    start_result(result, matrix);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            put(result, j + i * columns,
                matrix->base + i * matrix->dimensions[0].stride + j * matrix->dimensions[1].stride);
}

/* The element that comes at this turn when the subscripts vary in the given order. */
HELPER int64_t permuted(const struct descriptor *result, const struct descriptor *order,
                        int64_t turn)
{
    int64_t number = 0;
    for (int k = 0; k < result->rank; k++) {
        int dimension = (int)integer_element(order, k) - 1;
        number += turn % extent(result, dimension) * count_below(result, dimension);
        turn /= extent(result, dimension);
    }
    return number;
}

void FLANG_BODY(Reshape)(struct descriptor *result, const struct descriptor *source,
                         const struct descriptor *shape, const struct descriptor *pad,
                         const struct descriptor *order, PLACE)
{
    for (int k = 0; k < result->rank; k++)
        set_bounds(result, k, 1, integer_element(shape, k));
    start_result(result, source);
    int64_t count = element_count(result), given = element_count(source);
    int64_t padding = pad ? element_count(pad) : 0;
    if (count > given && !padding)
        FLANG(ReportFatalUserError)("RESHAPE has too few elements", file, line);
    for (int64_t i = 0; i < count; i++)
        put(result, order ? permuted(result, order, i) : i,
            i < given || !pad ? element(source, i) : element(pad, (i - given) % padding));
}

void FLANG_BODY(Spread)(struct descriptor *result, const struct descriptor *source, int dim,
                        int64_t copies, PLACE)
{
    for (int k = 0; k < result->rank; k++)
        set_bounds(result, k, 1, k == dim - 1 ? copies : extent(source, k < dim ? k : k - 1));
    start_result(result, source);
    int64_t count = element_count(source);
    for (int64_t i = 0; i < count; i++) {
        struct run run = run_along(result, dim - 1, i);
        for (int64_t j = 0; j < run.count; j++)
            put(result, run.first + j * run.step, element(source, i));
    }
}

void FLANG_BODY(Pack)(struct descriptor *result, const struct descriptor *source,
                      const struct descriptor *mask, const struct descriptor *vector, PLACE)
{
    int64_t count = element_count(source), selected = 0, next = 0;
    for (int64_t i = 0; i < count; i++)
        selected += is_selected(mask, i);
    if (vector && extent(vector, 0) < selected)
        FLANG(ReportFatalUserError)("PACK has too short a VECTOR=", file, line);
    start_vector(result, source, vector ? extent(vector, 0) : selected);
    for (int64_t i = 0; i < count; i++)
        if (is_selected(mask, i))
            put(result, next++, element(source, i));
    for (; vector && next < extent(vector, 0); next++)
        put(result, next, element(vector, next));
}

void FLANG_BODY(Unpack)(struct descriptor *result, const struct descriptor *vector,
                        const struct descriptor *mask, const struct descriptor *field, PLACE)
{
    start_shaped(result, field, mask);
    int64_t count = element_count(result), next = 0;
    for (int64_t i = 0; i < count; i++) {
        if (is_selected(mask, i) && next == extent(vector, 0))
            FLANG(ReportFatalUserError)("UNPACK has too short a VECTOR=", file, line);
        put(result, i, is_selected(mask, i) ? element(vector, next++) : element(field, i));
    }
}

struct shift {
    const struct descriptor *amounts; /* one for each run, or NULL for `amount` */
    int64_t amount;
    bool circular;
    const struct descriptor *boundary; /* NULL for zeros, or blanks */
};

HELPER void put_default(const struct descriptor *result, int64_t number)
{
    if (result->type == TYPE_CHARACTER2 || result->type == TYPE_CHARACTER4)
        adcc_unsupported("EOSHIFT of wide characters with no BOUNDARY=");
    memset(place(result, number), result->type == TYPE_CHARACTER1 ? ' ' : 0, result->element_size);
}

HELPER void shift_runs(struct descriptor *result, const struct descriptor *source, int dimension,
                       struct shift shift)
{
    start_shaped(result, source, source);
    int64_t length = extent(source, dimension), runs = length ? element_count(source) / length : 0;
    for (int64_t r = 0; r < runs; r++) {
        struct run run = run_along(source, dimension, r);
        int64_t amount = shift.amounts ? integer_element(shift.amounts, r) : shift.amount;
        for (int64_t i = 0; i < length; i++) {
            int64_t from = shift.circular ? (i + amount % length + length) % length : i + amount;
            int64_t number = run.first + i * run.step;
            if (shift.circular || (from >= 0 && from < length))
                put(result, number, element(source, run.first + from * run.step));
            else if (shift.boundary)
                put(result, number, element(shift.boundary, r));
            else
                put_default(result, number);
        }
    }
}

void FLANG_BODY(Cshift)(struct descriptor *result, const struct descriptor *source,
                        const struct descriptor *amounts, int dim, PLACE)
{
    shift_runs(result, source, dim - 1, (struct shift){amounts, .circular = true});
}

void FLANG_BODY(CshiftVector)(struct descriptor *result, const struct descriptor *source,
                              int64_t amount, PLACE)
{
    shift_runs(result, source, 0, (struct shift){.amount = amount, .circular = true});
}

void FLANG_BODY(Eoshift)(struct descriptor *result, const struct descriptor *source,
                         const struct descriptor *amounts, const struct descriptor *boundary,
                         int dim, PLACE)
{
    shift_runs(result, source, dim - 1, (struct shift){amounts, .boundary = boundary});
}

void FLANG_BODY(EoshiftVector)(struct descriptor *result, const struct descriptor *source,
                               int64_t amount, const struct descriptor *boundary, PLACE)
{
    shift_runs(result, source, 0, (struct shift){.amount = amount, .boundary = boundary});
}

void FLANG_BODY(TransferSize)(struct descriptor *result, const struct descriptor *source,
                              const struct descriptor *mold, PLACE, int64_t count)
{
    if (result->rank)
        set_bounds(result, 0, 1, count);
    start_result(result, mold);
    size_t room = element_count(result) * result->element_size, size = source->element_size;
    size_t given = element_count(source) * size;
    for (size_t i = 0, done = 0; done < room && done < given; i++, done += size)
        memcpy(result->base + done, element(source, (int64_t)i),
               room - done < size ? room - done : size);
}

void FLANG_BODY(Transfer)(struct descriptor *result, const struct descriptor *source,
                          const struct descriptor *mold, PLACE)
{
    size_t given = element_count(source) * source->element_size, size = mold->element_size;
    FLANG_BODY(TransferSize)(result, source, mold, file, line,
                             size ? (given + size - 1) / size : 0);
}
