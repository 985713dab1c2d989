// Error of a surface's microfacet shading against flash photographs, from its texels' materials.
#include "bench.h"

#include <algorithm>
#include <cmath>
#include <vector>

struct Vec3 {
    double x, y, z;
};

static Vec3 operator+(Vec3 a, Vec3 b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
static Vec3 operator-(Vec3 a, Vec3 b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
static Vec3 operator*(double s, Vec3 a)
{
    return {s * a.x, s * a.y, s * a.z};
}
static double dot(Vec3 a, Vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static Vec3 normalize(Vec3 a)
{
    return 1 / std::sqrt(dot(a, a)) * a;
}

struct Texel {
    Vec3 albedo;
    double roughness, metallic, slope_x, slope_y;
};

struct Photograph {
    Vec3 camera, light;
    std::vector<Vec3> pixels; // Rectified and tone-mapped.
};

static std::vector<Photograph> photographs;
static int resolution;

// Lambert plus GGX with Schlick's Fresnel term, times the cosine.
static Vec3 shade(const Texel &t, Vec3 view, Vec3 light)
{
    Vec3 n = normalize({-t.slope_x, -t.slope_y, 1}), h = normalize(view + light), white{1, 1, 1};
    double nl = dot(n, light), nv = std::max(dot(n, view), 1e-4), nh = dot(n, h);
    if (nl <= 0)
        return {0, 0, 0};
    double alpha = std::clamp(t.roughness * t.roughness, 1e-3, 1.0), a2 = alpha * alpha;
    double d = nh * nh * (a2 - 1) + 1, distribution = a2 / (M_PI * d * d);
    auto smith = [a2](double c) { return 1 / (c + std::sqrt(a2 + (1 - a2) * c * c)); };
    Vec3 f0 = 0.04 * (1 - t.metallic) * white + t.metallic * t.albedo;
    Vec3 fresnel = f0 + std::pow(1 - dot(view, h), 5) * (white - f0);
    return nl *
           ((1 - t.metallic) / M_PI * t.albedo + distribution * smith(nl) * smith(nv) * fresnel);
}

static double image_loss(const Texel *texels, const std::vector<Photograph> *shots, int size)
{
    double loss = 0;
    for (const Photograph &shot : *shots)
        for (int row = 0; row < size; row++)
            for (int column = 0; column < size; column++) {
                Vec3 point{(column + 0.5) / size - 0.5, (row + 0.5) / size - 0.5, 0};
                Vec3 to_light = shot.light - point, view = normalize(shot.camera - point);
                int i = row * size + column;
                Vec3 c = 4 / dot(to_light, to_light) * shade(texels[i], view, normalize(to_light));
                Vec3 error = Vec3{log1p(c.x), log1p(c.y), log1p(c.z)} - shot.pixels[i];
                loss += dot(error, error);
            }
    return loss / shots->size();
}

size_t bench_setup(int large)
{
    auto between = [](double a, double b) {
        return Vec3{bench_random(a, b), bench_random(a, b), bench_random(a, b)};
    };
    resolution = large ? 72 : 7;
    photographs.resize(large ? 9 : 3);
    for (Photograph &shot : photographs) {
        shot.camera = between(-0.8, 0.8) + Vec3{0, 0, 2};
        shot.light = between(-1, 1) + Vec3{0, 0, 1.5};
        for (int i = 0; i < resolution * resolution; i++)
            shot.pixels.push_back(between(0, 0.6));
    }
    return 7 * resolution * resolution;
}

void bench_input(double *x)
{
    for (int i = 0; i < 7 * resolution * resolution; i++)
        x[i] = i % 7 < 5 ? bench_random(0.2, 0.9) : bench_random(-0.5, 0.5);
}

double bench_primal(const double *x)
{
    return image_loss(reinterpret_cast<const Texel *>(x), &photographs, resolution);
}

void bench_gradient(const double *x, double *dx)
{
    DIFFERENTIATE(image_loss, enzyme_dup, x, dx, enzyme_const, &photographs, enzyme_const,
                  resolution);
}
