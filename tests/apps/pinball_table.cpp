// A game engine's physics: where the balls on a pinball table end up, from the launch and the
// materials. Components sit in type-erased pools, and contacts come from a spatial hash.
#include "check.h"

#include <algorithm>
#include <any>
#include <bitset>
#include <memory>
#include <optional>
#include <typeindex>
#include <unordered_map>
#include <vector>

void __enzyme_autodiff(void *, ...);

namespace
{

struct Vec {
    double x = 0, y = 0;
    Vec operator+(Vec o) const
    {
        return {x + o.x, y + o.y};
    }
    Vec operator-(Vec o) const
    {
        return {x - o.x, y - o.y};
    }
    Vec operator*(double s) const
    {
        return {x * s, y * s};
    }
};

struct Body {
    Vec position;
    double radius;
    std::bitset<8> layers;
};
struct Motion {
    Vec velocity;
    double mass;
};
using Entity = unsigned;

class World
{
    struct PoolBase {
        virtual ~PoolBase() = default;
    };
    template <class T> struct Pool : PoolBase {
        std::vector<std::optional<T>> items;
    };
    std::unordered_map<std::type_index, std::unique_ptr<PoolBase>> pools;

  public:
    Entity count = 0;
    std::unordered_map<int, std::any> resources;

    template <class T> std::optional<T> &get(Entity e)
    {
        auto &pool = pools[typeid(T)];
        if (!pool)
            pool = std::make_unique<Pool<T>>();
        auto &items = static_cast<Pool<T> &>(*pool).items;
        if (items.size() <= e)
            items.resize(e + 1);
        return items[e];
    }
    template <class... T> Entity spawn(T... components)
    {
        ((get<T>(count) = components), ...);
        return count++;
    }
};

enum Resource { GRAVITY, STIFFNESS };

std::vector<std::pair<Entity, Entity>> neighbours(World &world)
{
    std::unordered_multimap<long, Entity> grid;
    std::vector<std::pair<Entity, Entity>> pairs;
    for (Entity e = 0; e < world.count; e++) {
        long row = std::lround(world.get<Body>(e)->position.y);
        for (long near : {row - 1, row, row + 1})
            for (auto [it, end] = grid.equal_range(near); it != end; ++it)
                pairs.emplace_back(it->second, e);
        grid.emplace(row, e);
    }
    std::sort(pairs.begin(), pairs.end());
    return pairs;
}

void step(World &world, double dt)
{
    double stiffness = std::any_cast<double>(world.resources[STIFFNESS]);
    for (auto [a, b] : neighbours(world)) {
        Body first = *world.get<Body>(a), second = *world.get<Body>(b);
        Vec apart = second.position - first.position;
        double distance = std::hypot(apart.x, apart.y),
               depth = first.radius + second.radius - distance;
        if (depth <= 0 || (first.layers & second.layers).none())
            continue;
        Vec impulse = apart * (dt * stiffness * depth * std::sqrt(depth) / distance);
        if (auto &m = world.get<Motion>(a))
            m->velocity = m->velocity - impulse * (1 / m->mass);
        if (auto &m = world.get<Motion>(b))
            m->velocity = m->velocity + impulse * (1 / m->mass);
    }
    for (Entity e = 0; e < world.count; e++)
        if (auto &m = world.get<Motion>(e)) {
            m->velocity = m->velocity + std::any_cast<Vec &>(world.resources[GRAVITY]) * dt;
            Vec &position = world.get<Body>(e)->position;
            position = position + m->velocity * dt;
        }
}

double score(double *x)
{
    World world;
    world.resources[GRAVITY] = Vec{0, -x[0]};
    world.resources[STIFFNESS] = x[1];
    world.spawn(Body{{0.1, 0}, x[2], 0b01});
    world.spawn(Body{{1.1, 0.2}, 0.4, 0b11});
    Entity ball = world.spawn(Body{{0.3, 1}, 0.25, 0b01}, Motion{{x[3], -1}, 1});
    Entity other = world.spawn(Body{{0.9, 1.1}, 0.25, 0b11}, Motion{{-0.4, -0.5}, x[4]});
    for (int frame = 0; frame < 20; frame++)
        step(world, 0.04);
    Vec gap = world.get<Body>(ball)->position - world.get<Body>(other)->position;
    return gap.x * gap.x + gap.y;
}

} // namespace

int main()
{
    double x[] = {2.5, 60, 0.45, 0.3, 1.4}, dx[5] = {};
    __enzyme_autodiff((void *)score, enzyme_dup, x, dx);
    check_gradient_within(score, x, dx, 5, 1e-6, 1e-6);
}
