#include "check/number.h"

#include "support/llvm.h"

#include <float.h>
#include <math.h>
#include <string.h>

union any {
    float narrow;
    double middle;
    long double wide;
};

enum number number_of(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(llvm_scalar_type(type));
    if (kind == (LDBL_MANT_DIG == 64 ? LLVMX86_FP80TypeKind : LLVMFP128TypeKind))
        return NUMBER_LONG_DOUBLE;
    return kind == LLVMFloatTypeKind    ? NUMBER_FLOAT
           : kind == LLVMDoubleTypeKind ? NUMBER_DOUBLE
                                        : NUMBER_NONE;
}

size_t number_size(enum number number)
{
    static const size_t sizes[] = {0, sizeof(float), sizeof(double), sizeof(long double)};
    return sizes[number];
}

long double number_load(enum number number, const void *address)
{
    union any any;
    memcpy(&any, address, number_size(number));
    return number == NUMBER_FLOAT ? any.narrow : number == NUMBER_DOUBLE ? any.middle : any.wide;
}

void number_store(enum number number, void *address, long double value)
{
    union any any = {.wide = value};
    if (number == NUMBER_FLOAT)
        any.narrow = (float)value;
    else if (number == NUMBER_DOUBLE)
        any.middle = (double)value;
    memcpy(address, &any, number_size(number));
}

bool number_is_ordinary(enum number number, const void *address)
{
    long double size = fabsl(number_load(number, address));
    return size == 0 || (isfinite(size) && size >= (number == NUMBER_FLOAT ? FLT_MIN : DBL_MIN));
}
