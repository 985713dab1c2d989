// Holds each generated program's derivatives against its oracle, at several sizes and overlaps.
// Prints a line a seed: "SEED ok CHECKED DISCARDED", or "SEED failed WHY".
#include "dual.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" const subject subjects[];
extern Oracle *oracles[];

namespace
{

constexpr int LENGTH = 1536; // of each array
constexpr int INDEX_LIMIT = 20;
constexpr int SECONDS_PER_SEED = 20;
constexpr double LARGEST_ALLOWED = 1e4, TOLERANCE = 1e-9;

struct Shape {
    int n, m;
    int y_offset; // from x; the two overlap below LENGTH
};

// Irregular programs index by sums of counters, so they take only the first SMALL_SHAPES.
constexpr int SMALL_SHAPES = 10;
constexpr Shape SHAPES[] = {{0, 0, LENGTH},  {1, 1, LENGTH},  {0, 3, LENGTH},  {2, 0, LENGTH},
                            {3, 2, LENGTH},  {7, 5, LENGTH},  {19, 3, LENGTH}, {5, 3, 0},
                            {9, 4, 1},       {17, 2, 3},      {37, 7, LENGTH}, {67, 4, LENGTH},
                            {16, 8, LENGTH}, {9, 33, LENGTH}, {35, 9, 0},      {33, 5, 11}};

// A point, a direction, or the weights of the outputs. `scalar` is s going in, and the result
// coming out; x and y lie in `memory`.
struct Vector {
    double scalar, memory[2 * LENGTH];
};

// The primal memory of one call.
struct State {
    Vector active;
    double c[LENGTH], w[SCRATCH];
    int index[LENGTH];
};

double dot(const Vector &a, const Vector &b)
{
    double sum = a.scalar * b.scalar;
    for (int i = 0; i < 2 * LENGTH; i++)
        sum += a.memory[i] * b.memory[i];
    return sum;
}

class Trial
{
  public:
    Trial(const subject &program, Oracle *oracle, int shape_number)
        : program(program), oracle(oracle), shape(SHAPES[shape_number]),
          generator(0x9e3779b97f4a7c15u * (64u * program.seed + shape_number + 1))
    {
        fill(start);
        fill(direction);
        fill(weights);
        fill(across);
        conditioning = {};
        expect(direction, values, tangents, &curvatures);
        met = conditioning;
    }

    bool is_well_conditioned() const
    {
        return !met.near_kink && met.largest < LARGEST_ALLOWED &&
               (!program.second || met.largest_cross < LARGEST_ALLOWED);
    }

    void check()
    {
        if (program.second)
            return check_second();
        if (program.gradients)
            return check_lanes();
        if (!program.gradient)
            return check_finite_differences();
        check_forward();
        check_reverse(false);
        check_reverse(true);
        check_split();
    }

  private:
    const subject &program;
    Oracle *oracle;
    Shape shape;
    uint64_t generator;
    State start;
    Vector direction, weights, values, tangents;
    Vector across, curvatures; // a second direction, and the derivatives of `tangents` along it
    Conditioning met;

    double uniform()
    {
        generator = generator * 6364136223846793005u + 1442695040888963407u;
        return double(generator >> 11) * 0x1p-52 - 1;
    }

    void fill(Vector &vector)
    {
        vector.scalar = uniform();
        for (double &element : vector.memory)
            element = uniform();
    }

    void fill(State &state)
    {
        fill(state.active);
        for (double &element : state.c)
            element = uniform();
        for (double &element : state.w)
            element = uniform();
        for (int &element : state.index)
            element = int((uniform() + 1) / 2 * INDEX_LIMIT);
    }

    arguments bind(State &state, Vector &shadow) const
    {
        double *x = state.active.memory, *dx = shadow.memory;
        return {x,
                dx,
                x + shape.y_offset,
                dx + shape.y_offset,
                state.active.scalar,
                state.c,
                state.w,
                state.index,
                shape.n,
                shape.m};
    }

    // Runs the oracle: the outputs, and their derivatives along `along`.
    void expect(const Vector &along, Vector &outputs, Vector &derivatives,
                Vector *second = nullptr) const
    {
        Dual x[2 * LENGTH], c[LENGTH], w[SCRATCH];
        for (int i = 0; i < 2 * LENGTH; i++)
            x[i] = {start.active.memory[i], along.memory[i], across.memory[i]};
        for (int i = 0; i < LENGTH; i++)
            c[i] = start.c[i];
        for (int i = 0; i < SCRATCH; i++)
            w[i] = start.w[i];
        Dual result =
            oracle(x, x + shape.y_offset, {start.active.scalar, along.scalar, across.scalar}, c, w,
                   start.index, shape.n, shape.m);
        outputs.scalar = result.value;
        derivatives.scalar = result.tangent;
        for (int i = 0; i < 2 * LENGTH; i++) {
            outputs.memory[i] = x[i].value;
            derivatives.memory[i] = x[i].tangent;
        }
        for (int i = -1; second && i < 2 * LENGTH; i++)
            (i < 0 ? second->scalar : second->memory[i]) = (i < 0 ? result : x[i]).cross;
    }

    bool agree(double got, double want, double tolerance = TOLERANCE) const
    {
        return fabs(got - want) <= tolerance * (1 + met.largest);
    }

    // `place` is an index into Vector::memory, or -1 for the scalar.
    [[noreturn]] void fail(const char *what, int place, double got, double want) const
    {
        printf("%d failed %s", program.seed, what);
        if (place >= 0)
            printf(" of %c[%d]", place < LENGTH ? 'x' : 'y', place % LENGTH);
        printf(" is %.15g, not %.15g, with n = %d, m = %d", got, want, shape.n, shape.m);
        if (shape.y_offset < LENGTH)
            printf(", y = x + %d", shape.y_offset);
        printf("\n");
        fflush(stdout);
        _exit(0);
    }

    void compare(const char *what, const Vector &got, const Vector &want,
                 double tolerance = TOLERANCE) const
    {
        if (!agree(got.scalar, want.scalar, tolerance))
            fail(what, -1, got.scalar, want.scalar);
        for (int i = 0; i < 2 * LENGTH; i++)
            if (!agree(got.memory[i], want.memory[i], tolerance))
                fail(what, i, got.memory[i], want.memory[i]);
    }

    void compare_primal(const char *what, const State &state) const
    {
        compare(what, state.active, values);
        for (int i = 0; i < LENGTH; i++)
            if (state.c[i] != start.c[i])
                fail("an element of the constant array", -1, state.c[i], start.c[i]);
    }

    // One random direction exposes any error; only then is the wrong element looked for.
    void compare_adjoints(const char *what, const Vector &adjoints, const Vector &seeds) const
    {
        double got = dot(adjoints, direction), want = dot(seeds, tangents);
        if (agree(got, want))
            return;
        for (int i = -1; i < 2 * LENGTH; i++) {
            Vector unit = {}, outputs, column;
            (i < 0 ? unit.scalar : unit.memory[i]) = 1;
            expect(unit, outputs, column);
            double adjoint = i < 0 ? adjoints.scalar : adjoints.memory[i];
            if (!agree(adjoint, dot(seeds, column)))
                fail(what, i, adjoint, dot(seeds, column));
        }
        fail(what, -1, got, want);
    }

    void check_forward()
    {
        State state = start;
        Vector shadow = direction;
        arguments call = bind(state, shadow);
        outcome result = program.tangent(&call, direction.scalar);
        state.active.scalar = result.value;
        shadow.scalar = result.derivative;
        compare_primal("forward mode: the value", state);
        compare("forward mode: the tangent", shadow, tangents);
    }

    void check_reverse(bool bare)
    {
        State state = start;
        Vector seeds = weights;
        seeds.scalar = 1;
        Vector shadow = seeds;
        arguments call = bind(state, shadow);
        outcome result = (bare ? program.bare_gradient : program.gradient)(&call);
        state.active.scalar = bare ? values.scalar : result.value;
        shadow.scalar = result.derivative;
        compare_primal("reverse mode: the value", state);
        compare_adjoints("reverse mode: the adjoint", shadow, seeds);
    }

    void check_split()
    {
        State state = start;
        Vector shadow = {};
        arguments call = bind(state, shadow);
        augmented half = program.augmented(&call);
        state.active.scalar = half.value;
        compare_primal("split mode: the value", state);
        fill(state);
        shadow = weights;
        shadow.scalar = program.reverse(&call, weights.scalar, half.tape);
        compare_adjoints("split mode: the adjoint", shadow, weights);
    }

    void check_lanes()
    {
        Vector given[LANES], shadows[LANES], outputs, expected;
        arguments calls[LANES];
        double ds[LANES];
        State state = start;
        for (int lane = 0; lane < LANES; lane++) {
            fill(given[lane]);
            shadows[lane] = given[lane];
            calls[lane] = bind(state, shadows[lane]);
            ds[lane] = given[lane].scalar;
        }
        lanes result = program.tangents(calls, ds);
        state.active.scalar = result.value;
        compare_primal("vector forward mode: the value", state);
        for (int lane = 0; lane < LANES; lane++) {
            shadows[lane].scalar = result.derivative[lane];
            expect(given[lane], outputs, expected);
            compare("vector forward mode: a tangent", shadows[lane], expected);
            given[lane].scalar = 1;
            shadows[lane] = given[lane];
        }
        state = start;
        result = program.gradients(calls);
        state.active.scalar = result.value;
        compare_primal("vector reverse mode: the value", state);
        for (int lane = 0; lane < LANES; lane++) {
            shadows[lane].scalar = result.derivative[lane];
            compare_adjoints("vector reverse mode: an adjoint", shadows[lane], given[lane]);
        }
    }

    // In any pair of modes: the second derivative of the weighted outputs along two directions.
    void check_second()
    {
        State state = start, outer_state;
        Vector seeds = weights;
        seeds.scalar = 1;
        Vector shadow = program.inner_is_gradient ? seeds : direction;
        Vector readout = program.inner_is_gradient ? direction : seeds;
        readout.scalar = 1;
        outer_state.active = program.outer_is_gradient ? Vector{} : across;
        Vector outer_shadow = program.outer_is_gradient ? readout : Vector{};
        arguments inner = bind(state, shadow), outer = bind(outer_state, outer_shadow);
        Vector &answer = program.outer_is_gradient ? outer_state.active : outer_shadow;
        answer.scalar = program.second(&inner, direction.scalar, &outer);
        state.active.scalar = values.scalar;
        compare_primal("second order: the value", state);
        double got = dot(answer, program.outer_is_gradient ? across : readout);
        if (!agree(got, dot(seeds, curvatures), TOLERANCE * (1 + met.largest_cross)))
            fail("the second derivative", -1, got, dot(seeds, curvatures));
    }

    Vector primal_at(double step) const
    {
        State state = start;
        Vector &v = state.active;
        for (int i = 0; i < 2 * LENGTH; i++)
            v.memory[i] += step * direction.memory[i];
        v.scalar =
            program.primal(v.memory, v.memory + shape.y_offset, v.scalar + step * direction.scalar,
                           state.c, state.w, state.index, shape.n, shape.m);
        return v;
    }

    // The step is below the oracle's margin around kinks, so that it crosses none.
    void check_finite_differences() const
    {
        const double step = 1e-7;
        compare("the primal's value", primal_at(0), values);
        Vector slope = primal_at(step), behind = primal_at(-step);
        slope.scalar = (slope.scalar - behind.scalar) / (2 * step);
        for (int i = 0; i < 2 * LENGTH; i++)
            slope.memory[i] = (slope.memory[i] - behind.memory[i]) / (2 * step);
        compare("the finite difference", slope, tangents, 1e-6);
    }
};

void check_program(const subject &program, Oracle *oracle)
{
    int shapes = program.is_regular ? sizeof SHAPES / sizeof *SHAPES : SMALL_SHAPES, checked = 0;
    for (int shape = 0; shape < shapes; shape++) {
        Trial trial(program, oracle, shape);
        if (trial.is_well_conditioned()) {
            trial.check();
            checked++;
        }
    }
    printf("%d ok %d %d\n", program.seed, checked, shapes - checked);
}

} // namespace

// Each seed runs in a process of its own, so that a crash or a hang is charged to it alone.
int main()
{
    for (int i = 0; subjects[i].primal; i++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0) {
            alarm(SECONDS_PER_SEED);
            check_program(subjects[i], oracles[i]);
            return 0;
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0) {
            perror("harness");
            return 1;
        }
        if (WIFSIGNALED(status))
            printf("%d failed with a signal: %s\n", subjects[i].seed, strsignal(WTERMSIG(status)));
        else if (WEXITSTATUS(status) != 0)
            printf("%d failed with exit status %d\n", subjects[i].seed, WEXITSTATUS(status));
    }
    return 0;
}
