"""
Differentiates Julia functions with adcc, from a running Julia 1.12. It needs `adcc` on the PATH, or
in the environment variable ADCC. The IR holds this process's addresses, so it cannot be saved.
"""
module Adcc

using InteractiveUtils: _dump_function_llvm

export derivative

const PARAMETERS = Base.CodegenParams(safepoint_on_entry = false, debug_info_kind = Cint(0),
                                      debug_info_level = Cint(2))
# Julia's own versions of these work on the bits of their arguments.
const LIBM = (sin, cos, tan, exp, log, tanh)
# The IR holds the addresses of its constants, which nothing else may keep alive.
const CONSTANTS = Any[]
const DECLARATION = r"^declare (.*?)@\"?(j_[^(\"]+)\"?\((.*)\) #(\d+)$"m

"The methods that the code of `instance` calls."
function callees(instance)
    code = first(only(Base.code_typed_by_type(instance.specTypes))).code
    targets = (statement.args[1] for statement in code if Meta.isexpr(statement, :invoke))
    unique(target isa Core.CodeInstance ? target.def : target for target in targets)
end

"The unoptimised IR of one method, without the wrapper that Julia's dispatch calls."
function method_ir(instance)
    source = Core.Compiler.typeinf_code(Core.Compiler.NativeInterpreter(), instance, true)
    collecting = GC.enable(false)
    text = _dump_function_llvm(instance, source, false, false, true, false, :none, PARAMETERS)
    for address in eachmatch(r"private alias ptr, inttoptr \(i64 (\d+)", text)
        push!(CONSTANTS, unsafe_pointer_to_objref(Ptr{Cvoid}(parse(UInt, address[1]))))
    end
    GC.enable(collecting)
    # Julia would take a `jlplt_` variable for the stub of a ccall that is still to be resolved.
    replace(text, r"^define [^\n]*@\"?jfptr_.*?^}"ms => "", "@jlplt_" => "@resolved_")
end

signature(text, group) = match(Regex("^attributes #$group = .*\"julia.fsig\"=\"(.*?)\"", "m"), text)[1]
definition(text) = match(r"^define .*?@\"?(julia_[^(\"]+)\"?\(.*\) #(\d+)"m, text)

"A definition of the declared function that only calls `target`."
function forwarder(declared, target, first_argument)
    result, name = declared[1], declared[2]
    parameters = ["$p %a$i" for (i, p) in enumerate(split(declared[3], r", (?![^(\[{]*[)\]}])"))]
    call = "call $(first_argument == 1 ? result : "double ")$target($(join(parameters[first_argument:end], ", ")))"
    body = endswith(result, "void ") ? "$call\n unreachable" : "%r = $call\n ret double %r"
    "define internal $result@\"$name\"($(join(parameters, ", "))) {\n $body\n}"
end

"The address of a method's machine code. For one that only throws, that is all that adcc needs."
function compiled(instance)
    precompile(instance.specTypes)
    code = instance.cache
    while code.specptr == C_NULL
        code = code.next
    end
    "inttoptr (i64 $(UInt(code.specptr)) to ptr)"
end

"Adds the IR of the method, and of all that it calls, to `modules`. Returns its symbol."
function collect_ir!(modules, symbols, instance)
    haskey(symbols, instance) && return symbols[instance]
    text = method_ir(instance)
    symbol = symbols[instance] = definition(text)[1]
    by_signature = Dict(map(callees(instance)) do callee
        ir = method_ir(callee)
        signature(ir, definition(ir)[2]) => callee
    end)
    for declared in collect(eachmatch(DECLARATION, text))
        callee = by_signature[signature(text, declared[4])]
        known = findfirst(f -> callee.specTypes == Tuple{typeof(f),Float64}, LIBM)
        text = if known !== nothing
            intrinsic = "@llvm.$(LIBM[known]).f64"
            declaration = occursin("double $intrinsic(", text) ? "" : "\ndeclare double $intrinsic(double)"
            replace(text, declared.match => forwarder(declared, intrinsic, 2) * declaration)
        elseif occursin(Regex("^attributes #$(declared[4]) = .*noreturn", "m"), text)
            replace(text, declared.match => forwarder(declared, compiled(callee), 1))
        else
            target = collect_ir!(modules, symbols, callee)
            renamed = Regex("@\"?\\Q$(declared[2])\\E\"?(?=\\()") => "@\"$target\""
            replace(target == symbol ? replace(text, declared.match => "") : text, renamed)
        end
    end
    push!(modules, text)
    symbol
end

"The request. A vector comes with its shadow, and a number's derivative is the result."
function request(symbol, vector, marker)
    type = vector ? "ptr addrspace(10)" : "double"
    parameters = vector || marker == "fwddiff" ? "$type %x, $type %dx" : "$type %x"
    result = vector && marker == "autodiff" ? "void" : "double"
    """
    declare ptr @julia.get_pgcstack()
    declare swiftcc double @"$symbol"(ptr swiftself, $type)
    declare $result @__enzyme_$marker(ptr, ...)
    define double @primal($type %x) {
      %task = call ptr @julia.get_pgcstack()
      %y = call swiftcc double @"$symbol"(ptr swiftself %task, $type %x)
      ret double %y
    }
    define double @entry($type %x, $type %dx) {
      %task = call ptr @julia.get_pgcstack()
      $(result == "void" ? "" : "%d = ")call $result (ptr, ...) @__enzyme_$marker(ptr @primal, $parameters)
      ret double $(result == "void" ? "0.0" : "%d")
    }
    """
end

"""
    derivative(f, T; forward = false, flags = ``)

A function `(x, dx)` for `f(x::T)::Float64`, where `T` is `Float64` or `Vector{Float64}`. Forward, it
returns the derivative along `dx`. In reverse it returns a number's derivative, and adds a vector's
gradient to `dx`.
"""
function derivative(f, T; forward = false, flags = ``)
    Base.infer_return_type(f, (T,)) == Float64 || error("$f is not inferred to return a Float64")
    modules = String[]
    symbol = collect_ir!(modules, Dict(), Base.method_instance(f, (T,)))
    target = join(line.match for line in eachmatch(r"^target .*\n"m, modules[1]))
    push!(modules, target * request(symbol, T <: Vector, forward ? "fwddiff" : "autodiff"))
    text = mktempdir() do folder
        files = [joinpath(folder, "$i.ll") for i in eachindex(modules)]
        foreach(write, files, modules)
        read(`$(get(ENV, "ADCC", "adcc")) $flags --llvm-version 18 $files`, String)
    end
    A = T <: Vector ? Any : T
    @eval (x::$T, dx::$T) -> Base.llvmcall(($text, "entry"), Float64, Tuple{$A,$A}, x, dx)
end

end
