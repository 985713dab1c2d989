// Squared reprojection error of points seen by cameras with Rodrigues rotations, one observation at
// a time.
#include "bench.h"

#include <math.h>
#include <stdlib.h>

// A camera is a rotation vector, a centre, a focal length, a principal point and two radial
// coefficients.
enum { ROTATION = 0, CENTRE = 3, FOCAL = 6, PRINCIPAL = 7, RADIAL = 9, CAMERA = 11 };

struct observation {
    int camera, point;
    double pixel[2], weight;
};

static int cameras, points, count;
static struct observation *seen;

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void rotate(const double *restrict w, const double *restrict v, double *restrict out)
{
    double cross[3] = {w[1] * v[2] - w[2] * v[1], w[2] * v[0] - w[0] * v[2],
                       w[0] * v[1] - w[1] * v[0]};
    double square = dot(w, w);
    if (square < 1e-20) {
        for (int i = 0; i < 3; i++)
            out[i] = v[i] + cross[i];
        return;
    }
    double angle = sqrt(square), c = cos(angle), across = sin(angle) / angle;
    double along = (1 - c) * dot(w, v) / square;
    for (int i = 0; i < 3; i++)
        out[i] = c * v[i] + across * cross[i] + along * w[i];
}

static double squared_error(const double *restrict camera, const double *restrict point,
                            const struct observation *restrict o)
{
    double shifted[3], local[3];
    for (int i = 0; i < 3; i++)
        shifted[i] = point[i] - camera[CENTRE + i];
    rotate(camera + ROTATION, shifted, local);
    double u = local[0] / local[2], v = local[1] / local[2], r2 = u * u + v * v;
    double scale = camera[FOCAL] * (1 + r2 * (camera[RADIAL] + r2 * camera[RADIAL + 1]));
    double du = scale * u + camera[PRINCIPAL] - o->pixel[0];
    double dv = scale * v + camera[PRINCIPAL + 1] - o->pixel[1];
    return o->weight * (du * du + dv * dv);
}

size_t bench_setup(int large)
{
    cameras = large ? 200 : 8;
    points = large ? 50000 : 120;
    count = 5 * points;
    seen = malloc(count * sizeof *seen);
    for (int i = 0; i < count; i++) {
        seen[i].camera = (int)bench_random(0, cameras);
        seen[i].point = i / 5;
        seen[i].pixel[0] = bench_random(-0.5, 0.5);
        seen[i].pixel[1] = bench_random(-0.5, 0.5);
        seen[i].weight = bench_random(0.5, 1.5);
    }
    return CAMERA * cameras + 3 * points;
}

void bench_input(double *x)
{
    for (int c = 0; c < cameras; c++, x += CAMERA) {
        for (int i = 0; i < CAMERA; i++)
            x[i] = bench_random(-0.3, 0.3);
        x[CENTRE + 2] -= 6;
        x[FOCAL] += 1.5;
    }
    for (int i = 0; i < 3 * points; i++)
        x[i] = bench_random(-1, 1);
}

double bench_primal(const double *x)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += squared_error(x + CAMERA * seen[i].camera,
                               x + CAMERA * cameras + 3 * seen[i].point, seen + i);
    return total;
}

void bench_gradient(const double *x, double *dx)
{
    for (int i = 0; i < count; i++) {
        int c = CAMERA * seen[i].camera, p = CAMERA * cameras + 3 * seen[i].point;
        DIFFERENTIATE(squared_error, enzyme_dup, x + c, dx + c, enzyme_dup, x + p, dx + p,
                      enzyme_const, seen + i);
    }
}
