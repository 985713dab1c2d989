// Waiting times on a hospital ward, by discrete events. Each patient is a coroutine.
// FLAGS: -std=c++20
#include "both_modes.h"

#include <algorithm>
#include <chrono>
#include <coroutine>
#include <exception>
#include <iostream>
#include <list>
#include <queue>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

using Hours = std::chrono::duration<double, std::ratio<3600>>;
using Minutes = std::chrono::duration<double, std::ratio<60>>;

class Process
{
  public:
    struct promise_type {
        Process get_return_object()
        {
            return Process(Handle::from_promise(*this));
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_value(Hours value)
        {
            waited = value;
        }
        void unhandled_exception()
        {
            failure = std::current_exception();
        }
        Hours waited{};
        std::exception_ptr failure;
    };
    using Handle = std::coroutine_handle<promise_type>;

    explicit Process(Handle handle) : handle_(handle)
    {
    }
    Process(Process &&other) noexcept : handle_(std::exchange(other.handle_, {}))
    {
    }
    ~Process()
    {
        if (handle_)
            handle_.destroy();
    }

    Hours result() const
    {
        if (handle_.promise().failure)
            std::rethrow_exception(handle_.promise().failure);
        return handle_.promise().waited;
    }

  private:
    Handle handle_;
};

class Clock
{
  public:
    Hours now{};

    void wake(Hours when, std::coroutine_handle<> who)
    {
        agenda_.emplace(when, who);
    }

    auto delay(Hours span)
    {
        struct Sleep : std::suspend_always {
            Clock &clock;
            Hours until;
            void await_suspend(std::coroutine_handle<> who)
            {
                clock.wake(until, who);
            }
        };
        return Sleep{{}, *this, now + span};
    }

    void run()
    {
        while (!agenda_.empty()) {
            auto [when, who] = agenda_.top();
            agenda_.pop();
            now = when;
            who.resume();
        }
    }

  private:
    using Entry = std::pair<Hours, std::coroutine_handle<>>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> agenda_;
};

struct Staff {
    std::string role;
    int idle;
    std::queue<std::coroutine_handle<>> line{};

    auto hire()
    {
        struct Turn : std::suspend_always {
            Staff &staff;
            bool await_ready()
            {
                return staff.idle-- > 0;
            }
            void await_suspend(std::coroutine_handle<> who)
            {
                staff.line.push(who);
            }
        };
        return Turn{{}, *this};
    }

    void release(Clock &clock)
    {
        if (idle++ < 0) {
            clock.wake(clock.now, line.front());
            line.pop();
        }
    }
};

static Process patient(Clock &clock, Hours arrival, std::vector<std::pair<Staff *, Minutes>> visits)
{
    Hours waited{};
    co_await clock.delay(arrival);
    for (auto [staff, length] : visits) {
        const Hours asked = clock.now;
        co_await staff->hire();
        waited += clock.now - asked;
        co_await clock.delay(length);
        staff->release(clock);
    }
    co_return waited;
}

static double long_waits(double *p)
{
    std::minstd_rand random(11);
    std::exponential_distribution<> gap(p[0]);
    std::lognormal_distribution<> triage(p[1], p[2]);
    std::weibull_distribution<> treatment(p[3], 10 * p[4]);
    Clock clock;
    Staff nurses{"nurse", 1}, doctors{"doctor", 2};
    std::list<Process> patients;
    for (Hours arrival{}; patients.size() < 15;) {
        arrival += Hours(gap(random));
        patients.push_back(
            patient(clock, arrival,
                    {{&nurses, Minutes(triage(random))}, {&doctors, Minutes(treatment(random))}}));
    }
    clock.run();
    std::multiset<Hours, std::greater<>> waits;
    std::ranges::transform(patients, std::inserter(waits, waits.end()), &Process::result);
    Hours worst{};
    std::for_each_n(waits.begin(), 4, [&](Hours wait) { worst += wait / 4; });
    std::clog << "the last " << doctors.role << " leaves after " << clock.now.count() << " h\n";
    return worst.count();
}

int main()
{
    double x[] = {4.5, 2.3, 0.4, 1.7, 3.6};
    CHECK_BOTH_MODES(long_waits, x, 5);
}
