// The containers whose nodes libstdc++ links out of line: maps, sets and lists.
#include "cases.h"

#include <list>
#include <map>
#include <set>

template <class Range> static double weigh_range(const Range &range)
{
    double sum = 0;
    int place = 0;
    for (double value : range)
        sum += sin(value + place++);
    return sum;
}

// Enough insertions and removals to reach every case of the rebalancing, on both sides.
CASE(map_churn)
{
    std::map<int, double> map;
    unsigned state = 1;
    for (int i = 0; i < 100 * count; i++) {
        state = state * 1664525 + 1013904223;
        if (state >> 31)
            map[state >> 8 & 127] += x[i % N];
        else
            map.erase(state >> 8 & 127);
    }
    double sum = 0;
    for (auto entry = map.rbegin(); entry != map.rend(); ++entry)
        sum = 0.9 * sum + sin(entry->second + entry->first);
    while (!map.empty())
        sum += map.extract(map.size() % 2 ? map.begin() : std::prev(map.end())).mapped() / 100;
    return sum;
}

CASE(ordered_by_value)
{
    std::multiset<double> values(x, x + count), copy = values;
    values.erase(values.lower_bound(0.8), values.upper_bound(1.1));
    return weigh_range(values) * *copy.rbegin();
}

CASE(lists)
{
    std::list<double> first(x, x + count / 2), second(x + count / 2, x + count), empty;
    first.reverse();
    first.splice(std::next(first.begin(), 2), second, std::next(second.begin()), second.end());
    first.pop_front();
    first.swap(second);
    empty.swap(first);
    double unsorted = weigh_range(second);
    second.sort();
    second.merge(empty);
    return unsorted * weigh_range(second) + weigh_range(first);
}
