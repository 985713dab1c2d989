// A discrete-event simulation of a production line: the mean time that a job spends in it, from
// the arrival and service times. Events are closures in a priority queue, and draws use <random>.
#include "check.h"

#include <deque>
#include <functional>
#include <memory>
#include <numeric>
#include <queue>
#include <random>
#include <vector>

extern "C" void __enzyme_autodiff(void *, ...);

namespace
{

constexpr int STATIONS = 3, INPUTS = STATIONS + 2, JOBS = 12;

class Calendar
{
  public:
    double now() const
    {
        return now_;
    }

    void after(double delay, std::function<void()> action)
    {
        events_.push({now_ + delay, sequence_++, std::move(action)});
    }

    void run()
    {
        while (!events_.empty()) {
            Event next = events_.top();
            events_.pop();
            now_ = next.time;
            next.action();
        }
    }

  private:
    struct Event {
        double time;
        unsigned sequence;
        std::function<void()> action;

        bool operator<(const Event &other) const
        {
            return std::tie(time, sequence) > std::tie(other.time, other.sequence);
        }
    };

    std::priority_queue<Event> events_;
    double now_ = 0;
    unsigned sequence_ = 0;
};

struct Job {
    int id;
    double released;
};

class Station
{
  public:
    Station(Calendar &calendar, double mean, double spread, unsigned seed)
        : calendar_(calendar), engine_(seed), service_(std::log(mean), spread)
    {
    }

    void accept(Job job)
    {
        waiting_.push_back(job);
        if (waiting_.size() == 1)
            start();
    }

    std::function<void(Job)> downstream;

  private:
    void start()
    {
        calendar_.after(service_(engine_), [this] {
            Job done = waiting_.front();
            waiting_.pop_front();
            if (!waiting_.empty())
                start();
            downstream(done);
        });
    }

    Calendar &calendar_;
    std::minstd_rand engine_;
    std::lognormal_distribution<double> service_;
    std::deque<Job> waiting_;
};

double mean_flow_time(const double *p)
{
    Calendar calendar;
    std::vector<std::unique_ptr<Station>> line;
    std::vector<double> flow_times;
    for (int s = 0; s < STATIONS; s++)
        line.push_back(std::make_unique<Station>(calendar, p[s], p[STATIONS], 1000 + 77 * s));
    for (int s = 0; s + 1 < STATIONS; s++)
        line[s]->downstream = [next = line[s + 1].get()](Job job) { next->accept(job); };
    line.back()->downstream = [&](Job job) { flow_times.push_back(calendar.now() - job.released); };

    std::mt19937 engine(4);
    std::exponential_distribution<double> gap(1 / p[STATIONS + 1]);
    double release = 0;
    for (int id = 0; id < JOBS; id++) {
        release += gap(engine);
        calendar.after(release, [&line, job = Job{id, release}] { line.front()->accept(job); });
    }
    calendar.run();
    return std::accumulate(flow_times.begin(), flow_times.end(), 0.0) / flow_times.size();
}

double primal(double *x)
{
    return mean_flow_time(x);
}

} // namespace

int main()
{
    double x[INPUTS] = {0.8, 1.1, 0.7, 0.35, 1.2}, dx[INPUTS] = {};
    __enzyme_autodiff((void *)mean_flow_time, enzyme_dup, x, dx);
    check_gradient_within(primal, x, dx, INPUTS, 1e-6, 1e-6);
    return 0;
}
