// A recursive ray tracer: an image's brightness, from the scene's geometry, colours and light.
#include "check.h"

#include <stdbool.h>

void __enzyme_autodiff(void *, ...);

enum { WIDTH = 6, HEIGHT = 5, INPUTS = 13 };

typedef struct {
    double x, y, z;
} vec;

typedef struct {
    vec origin, direction;
} ray;

typedef struct shape {
    enum { SPHERE, PLANE } kind;

    union {
        struct {
            vec centre;
            double radius;
        } sphere;

        struct {
            int checkered;
            double height;
        } plane;
    };

    vec colour;
    double mirror;
    struct shape *next;
} shape;

typedef struct {
    const shape *object;
    double distance;
    vec normal;
} hit;

static long rays_traced;

static vec add(vec a, vec b)
{
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vec scale(vec a, double k)
{
    return (vec){k * a.x, k * a.y, k * a.z};
}

static double dot(vec a, vec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vec towards(vec from, vec to)
{
    vec d = add(to, scale(from, -1));
    return scale(d, 1 / sqrt(dot(d, d)));
}

static bool intersect(const shape *s, ray r, hit *h)
{
    if (s->kind == PLANE) {
        *h = (hit){s, (s->plane.height - r.origin.y) / r.direction.y, {0, 1, 0}};
        return h->distance > 1e-6;
    }
    vec offset = add(r.origin, scale(s->sphere.centre, -1));
    double b = dot(offset, r.direction);
    double discriminant = b * b - dot(offset, offset) + s->sphere.radius * s->sphere.radius;
    if (discriminant < 0)
        return false;
    h->object = s;
    h->distance = -b - sqrt(discriminant);
    h->normal = towards(s->sphere.centre, add(r.origin, scale(r.direction, h->distance)));
    return h->distance > 1e-6;
}

static hit nearest(const shape *scene, ray r)
{
    hit best = {NULL, 1e9, {0, 0, 0}}, candidate;
    rays_traced++;
    for (const shape *s = scene; s; s = s->next)
        if (intersect(s, r, &candidate) && candidate.distance < best.distance)
            best = candidate;
    return best;
}

static vec trace(const shape *scene, vec light, ray r, int depth)
{
    hit h = nearest(scene, r);
    if (!h.object)
        return scale((vec){0.4, 0.6, 1}, 0.5 + 0.5 * r.direction.y);
    vec point = add(r.origin, scale(r.direction, h.distance)), to_light = towards(point, light);
    vec bounce = add(r.direction, scale(h.normal, -2 * dot(r.direction, h.normal)));
    double lit = 0.1;
    if (!nearest(scene, (ray){point, to_light}).object)
        lit += fmax(0, dot(h.normal, to_light)) + pow(fmax(0, dot(bounce, to_light)), 12);
    if (h.object->kind == PLANE && h.object->plane.checkered &&
        ((long)floor(point.x) + (long)floor(point.z)) % 2)
        lit *= 0.4;
    vec colour = scale(h.object->colour, lit);
    if (depth > 0 && h.object->mirror > 0)
        colour = add(colour,
                     scale(trace(scene, light, (ray){point, bounce}, depth - 1), h.object->mirror));
    return colour;
}

static shape *push(shape *scene, shape s)
{
    shape *node = malloc(sizeof *node);
    *node = s;
    node->next = scene;
    return node;
}

static double brightness(const double *p)
{
    shape *scene = push(NULL, (shape){PLANE, .plane = {1, p[0]}, {0.8, 0.8, 0.7}, 0.2});
    scene =
        push(scene, (shape){SPHERE, .sphere = {{p[1], p[2], p[3]}, p[4]}, {p[5], 0.2, 0.1}, p[6]});
    scene = push(scene, (shape){SPHERE, .sphere = {{p[7], 0.1, p[8]}, 0.8}, {0.1, p[9], 0.4}, 0});
    vec light = {p[10], p[11], p[12]}, eye = {0, 0.3, 0};
    double sum = 0;
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            vec pixel = {(column + 0.5) / WIDTH - 0.5, 0.63 - (row + 0.5) / HEIGHT * 0.8, 1};
            vec colour = trace(scene, light, (ray){eye, towards(eye, pixel)}, 3);
            sum += pow(dot(colour, (vec){0.21, 0.72, 0.07}), 1 / 2.2);
        }
    for (shape *next; scene; scene = next) {
        next = scene->next;
        free(scene);
    }
    return sum;
}

static double primal(double *x)
{
    return brightness(x);
}

int main(void)
{
    double x[INPUTS] = {-1.0437, -0.73, 0.08, 4.13, 1.02, 0.9, 0.5, 1.1, 3.3, 0.7, 3, 5, -1};
    double dx[INPUTS] = {0};
    __enzyme_autodiff((void *)brightness, enzyme_dup, x, dx);
    long once = rays_traced;
    brightness(x);
    check_close("rays traced", rays_traced, 2.0 * once, 0);
    check_gradient_within(primal, x, dx, INPUTS, 1e-6, 1e-6);
    return 0;
}
