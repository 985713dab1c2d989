# Usage: julia gradients.jl [CALLS]
# Holds adcc's gradients of four functions against finite differences, while the collector runs.
include("Adcc.jl")
using .Adcc

"A scalar function."
wave(x) = exp(-x * x) * sin(3x) + sqrt(1 + x * x)

"A loop over a vector, with its bounds checks."
function rosenbrock(v)
    total = 0.0
    for i in 1:length(v)-1
        total += 100 * (v[i+1] - v[i]^2)^2 + (1 - v[i])^2
    end
    total
end

flow(u) = [sin(u[i] - u[mod1(i + 1, length(u))]) for i in eachindex(u)]

"Each step makes new vectors and drops the old ones, which the reverse sweep still needs."
function diffuse(v)
    state = v .* v
    for step in 1:3
        state = state .+ 0.25 .* flow(state) .* v
    end
    total = 0.0
    for x in state
        total += x * x
    end
    total
end

@noinline apply_to_each(action::F, v) where {F} = foreach(action, v)

"`product` is assigned in a closure, so it lives in a box, and each of its values in another."
function captured(v)
    product = 1.0
    apply_to_each(v) do x
        product = tanh(product::Float64 * x) + x
        nothing
    end
    product::Float64
end

const STEP = 1e-6
differences(f, x::Float64) = (f(x + STEP) - f(x - STEP)) / 2STEP
differences(f, v) = [differences(x -> f(setindex!(copy(v), x, i)), v[i]) for i in eachindex(v)]
gradient(reverse, x::Float64) = reverse(x, 0.0)
gradient(reverse, v) = (shadow = zero(v); reverse(v, shadow); shadow)

function check(f, sample, reverse, calls)
    worst = 0.0
    for call in 1:calls
        x = sample()
        expected = differences(f, x)
        error = abs.(gradient(reverse, x) .- expected) ./ (1 .+ abs.(expected))
        worst = max(worst, maximum(error))
        call % 2000 == 0 && GC.gc(false)
    end
    println(f, ": ", calls, " calls, ", worst < 1e-5 ? "right" : "WRONG by $worst")
    worst < 1e-5
end

if abspath(PROGRAM_FILE) == @__FILE__
    calls = isempty(ARGS) ? 100_000 : parse(Int, ARGS[1])
    vector() = rand(5)
    right = map([wave => rand, rosenbrock => vector, diffuse => vector, captured => vector]) do (f, sample)
        Base.invokelatest(check, f, sample, derivative(f, typeof(sample())), calls)
    end
    exit(all(right) ? 0 : 1)
end
