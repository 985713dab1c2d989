// RUN: %cc -O1 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: %adcc %t.ll --emit gradient -f particles -f table --dump=types | FileCheck %s

struct particle {
    double mass;
    int id;
    float charge;
};

// CHECK-LABEL: ; types of particles
// CHECK: %p -> {0 double, 8 integer, 12 float} every 16
double particles(const struct particle *p, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += p[i].mass * p[i].charge * p[i].id;
    return sum;
}

struct table {
    const double *scale;
    long count;
    double rows[];
};

// Indexing the rows must not fold the header onto them.
// CHECK-LABEL: ; types of table
// CHECK: %t -> {0 pointer, 8 {{[a-z]+}}, 16 double} every 8
double table(const struct table *t)
{
    double sum = 0;
    for (long i = 0; i < t->count; i++)
        sum += t->rows[i] * t->rows[i];
    return sum * *t->scale;
}
