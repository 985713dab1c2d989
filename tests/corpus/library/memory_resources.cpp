// Containers on the library's memory resources and on one of the program's own.
// FLAGS: -std=c++20
#include "cases.h"

#include <memory>
#include <memory_resource>
#include <string>
#include <vector>

// Growth hands blocks back, which a pool gives out again.
static double grow_on(std::pmr::memory_resource *resource, const double *x)
{
    std::pmr::vector<double> first(resource), second(resource);
    for (int i = 0; i < count; i++) {
        first.push_back(x[i] * x[0]);
        second.push_back(first[i / 2] * first[i]);
    }
    std::pmr::vector<double> elsewhere;
    elsewhere = std::move(second);
    return weigh(elsewhere.data(), elsewhere.size());
}

struct Counting : std::pmr::memory_resource {
    size_t bytes = 0;

    void *do_allocate(size_t size, size_t alignment) override
    {
        bytes += size;
        return std::pmr::new_delete_resource()->allocate(size, alignment);
    }
    void do_deallocate(void *block, size_t size, size_t alignment) override
    {
        std::pmr::new_delete_resource()->deallocate(block, size, alignment);
    }
    bool do_is_equal(const memory_resource &other) const noexcept override
    {
        return this == &other;
    }
};

CASE(each_resource)
{
    char buffer[256];
    Counting counting;
    std::pmr::monotonic_buffer_resource arena(buffer, sizeof buffer, &counting);
    std::pmr::unsynchronized_pool_resource pool(&arena);
    auto shared = std::make_unique<std::pmr::synchronized_pool_resource>();
    std::pmr::memory_resource *all[] = {&arena, &pool, shared.get(), &counting};
    double sum = 0;
    for (int i = 0; i < count / 4; i++)
        sum += grow_on(all[i], x) * x[i];
    return sum + (double)counting.bytes;
}

// Inserting measures the distance from the literal to the string, in case they overlap.
CASE(name_put_in_front)
{
    struct Record {
        std::string name;
        double value;
    };
    std::vector<Record> records;
    for (int i = 0; i < count; i++)
        records.push_back({"the record of " + std::to_string(i), x[i] * x[0]});
    return records[3].value * records.back().value * (double)records[5].name.size();
}
