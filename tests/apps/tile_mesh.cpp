// Fairing a surface for a 3D printer: its bending and overhang, from the heights of a coarse mesh.
// Half-edges link by pointer, and attributes are columns of bytes.
#include "check.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

union Point {
    struct {
        double x, y, z;
    };
    double at[3];
};

Point mix(const Point &a, double s, const Point &b, double t)
{
    Point p;
    for (int k = 0; k < 3; k++)
        p.at[k] = s * a.at[k] + t * b.at[k];
    return p;
}

class Attributes
{
    std::unordered_map<std::string, std::vector<char>> columns;

  public:
    template <class T> T &get(const std::string &name, size_t index)
    {
        auto &bytes = columns[name];
        if (bytes.size() < (index + 1) * sizeof(T))
            bytes.resize((index + 1) * sizeof(T));
        return reinterpret_cast<T *>(bytes.data())[index];
    }
};

struct HalfEdge {
    int from, face;
    HalfEdge *next = nullptr, *twin = nullptr;
};

struct Mesh {
    std::vector<Point> points;
    std::vector<std::array<int, 3>> faces;

    void subdivide(double bulge)
    {
        std::map<std::pair<int, int>, int> middles;
        auto middle = [&](int a, int b) {
            auto [it, fresh] = middles.try_emplace(std::minmax(a, b), points.size());
            if (fresh) {
                points.push_back(mix(points[a], 0.5, points[b], 0.5));
                points.back().z += bulge * std::cos(points.back().x + 2 * points.back().y);
            }
            return it->second;
        };
        for (auto [a, b, c] : std::exchange(faces, {})) {
            int ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
            faces.insert(faces.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
        }
    }

    std::deque<HalfEdge> connect() const
    {
        std::deque<HalfEdge> edges;
        std::map<std::pair<int, int>, HalfEdge *> open;
        for (int f = 0; f < int(faces.size()); f++) {
            for (int k = 0; k < 3; k++) {
                HalfEdge &e = edges.emplace_back(HalfEdge{faces[f][k], f});
                int to = faces[f][(k + 1) % 3];
                if (auto node = open.extract({to, e.from}))
                    (e.twin = node.mapped())->twin = &e;
                else
                    open[{e.from, to}] = &e;
            }
            for (int k = 0; k < 3; k++)
                edges[3 * f + k].next = &edges[3 * f + (k + 1) % 3];
        }
        return edges;
    }
};

double roughness(double *x)
{
    Mesh mesh{{{{0, 0, x[0]}}, {{1, 0, x[1]}}, {{1, 1, x[2]}}, {{0, 1, x[3]}}},
              {{0, 1, 2}, {0, 2, 3}}};
    mesh.subdivide(x[4]);
    Attributes of_face;
    for (size_t f = 0; f < mesh.faces.size(); f++) {
        auto [a, b, c] = mesh.faces[f];
        Point u = mix(mesh.points[b], 1, mesh.points[a], -1),
              v = mix(mesh.points[c], 1, mesh.points[a], -1);
        Point n = {{u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x}};
        double length = std::hypot(n.x, n.y, n.z);
        of_face.get<Point>("normal", f) = mix(n, 1 / length, n, 0);
        of_face.get<double>("area", f) = length / 2;
        of_face.get<int>("steep", f) = n.z < 0.8 * length;
    }
    double total = 0;
    for (const HalfEdge &e : mesh.connect()) {
        if (!e.twin)
            continue;
        Point turn = mix(of_face.get<Point>("normal", e.face), 1,
                         of_face.get<Point>("normal", e.twin->next->face), -1);
        total += (turn.x * turn.x + turn.y * turn.y + turn.z * turn.z) *
                 (1 + of_face.get<int>("steep", e.face)) / of_face.get<double>("area", e.face);
    }
    return total;
}

} // namespace

int main()
{
    double x[] = {0.1, 0.6, 0.2, 0.75, 0.15}, dx[5] = {};
    __enzyme_autodiff((void *)roughness, enzyme_dup, x, dx);
    check_gradient(roughness, x, dx, 5);
}
