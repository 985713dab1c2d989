# Usage: julia objects.jl EXAMPLE_FOLDER [NAME]...
# More of what Julia does with objects, in both modes, with collections inside the derivative.
include(joinpath(ARGS[1], "gradients.jl"))

@noinline sweep() = ccall(:ijl_gc_collect, Cvoid, (Cint,), 2)

mutable struct Link
    value::Float64
    next::Union{Link,Nothing}
end

"Only the tape leads to the links that were dropped, and to their shadows."
function chain(v)
    head = Link(v[1], nothing)
    for x in v
        head = Link(head.value * x + 1, Link(x * x, nothing))
        sweep()
        head.value *= (head.next::Link).value
    end
    head.value
end

"A vector of constant length lies in one object with its header."
function literal(v)
    total = 0.0
    for x in v
        w = [x, x * x, total]
        sweep()
        total += w[1 + (x > 0.5)] * w[3 - (x > 0.3)] + 1
    end
    total
end

"These copy through bare addresses, under GC.@preserve."
function copies(v)
    w = copy(v)
    for _ in 1:2
        w = copy(w)
        sweep()
        GC.@preserve w unsafe_store!(pointer(w), unsafe_load(pointer(w), 2) * w[1] * v[3])
    end
    w[1] * w[4]
end

"The references lie outside their Memory, which is old by the time that they are stored."
function nested(v)
    rows = Vector{Vector{Float64}}(undef, 400 + length(v))
    for step in 1:4
        rows[mod1(step, 2)] = (step > 1 ? rows[mod1(step - 1, 2)] : v) .* v
        sweep()
    end
    rows[1][2] * rows[2][3]
end

const WEIGHTS = [1.0, 2.0, 3.0, 4.0, 5.0]
@noinline either(v) = v[1] > 0.5 ? v : WEIGHTS

"Nothing may be added to a global vector, which has no shadow."
global_or_active(v) = (w = either(v); w[2] * v[3] * w[4])

function check_forward(f, forward)
    v, direction = rand(5), rand(5)
    expected = sum(differences(f, v) .* direction)
    isapprox(forward(v, direction), expected; rtol = 1e-5, atol = 1e-7)
end

for name in ARGS[2:end]
    f = getfield(Main, Symbol(name))
    reverse = derivative(f, Vector{Float64})
    forward = derivative(f, Vector{Float64}; forward = true)
    @invokelatest(check(f, () -> rand(5), reverse, 4)) || exit(1)
    @invokelatest(check_forward(f, forward)) || error("wrong tangent of $f")
end
WEIGHTS == 1:5 || error("a global vector was changed")

# An exception leaves the derivative, whose roots must leave the task with it.
ninth(v) = copies(v) * v[9]
try
    @invokelatest derivative(ninth, Vector{Float64})(rand(5), zeros(5))
catch problem
    GC.gc(false)
    println("caught ", typeof(problem))
end
