"""C programs that grow in one direction each. Each defines `f` from a number of repeated units."""

from collections.abc import Callable

NEST_DEPTH = 24
PARAMETERS = "(double *x, int n)"


def function(name: str, statements: list[str]) -> str:
    return "\n".join([f"double {name}{PARAMETERS}", "{", "double a = x[0], b = x[1];", *statements,
                      "return a + b;", "}", ""])


def straight(units: int) -> str:
    return function("f", [f"a = sin(a) * b + x[{k % 61}]; x[{k * 7 % 61}] = b = b * a + {k};"
                          for k in range(units)])


def branches(units: int) -> str:
    return function("f", [f"if (a > x[{k % 61}]) a = a * b + {k}; else b = sin(b) * a;"
                          for k in range(units)])


def loops(units: int) -> str:
    return function("f", [f"for (int i = 0; i < n; i++) x[i] = a = a * x[i + {k % 5}] + b;"
                          for k in range(units)])


def functions(units: int) -> str:
    """A binary tree of calls."""
    parts = []
    for k in range(units, 0, -1):
        calls = [f"a *= g{child}(x, n);" for child in (2 * k, 2 * k + 1) if child <= units]
        parts.append(function(f"g{k}", [f"x[{k % 61}] = sin(a) * b + {k};", *calls]))
    return "".join(parts) + function("f", ["a *= g1(x, n);"])


def nests(units: int) -> str:
    """Loops and branches alternate, NEST_DEPTH deep."""
    statements = []
    for k in range(units):
        depth = k % NEST_DEPTH
        statements.append(f"if (a < x[{depth}]) {{ b = sin(b) * a;" if depth % 2 else
                          "for (int i = 0; i < n; i++) { x[i] = a = a * x[i] + b;")
        if depth == NEST_DEPTH - 1 or k == units - 1:
            statements.append("}" * (depth + 1))
    return function("f", statements)


def fields(units: int) -> str:
    members = "".join(f"double real{k}; int count{k};\n" for k in range(units))
    writes = "".join(f"s->real{k} = x[{k % 61}] * x[0]; s->count{k} = n;\n" for k in range(units))
    reads = [f"a += copy.real{k} * copy.count{k};" for k in range(units)]
    return (f"struct wide {{\n{members}}};\n"
            f"void fill(struct wide *s, double *x, int n)\n{{\n{writes}}}\n"
            + function("f", ["struct wide s, copy;", "fill(&s, x, n);", "copy = s;", *reads]))


def table(units: int) -> str:
    rows = "".join(f"{{{k % 61}, {k}.5}},\n" for k in range(units))
    return (f"const struct {{ int place; double weight; }} rows[] = {{\n{rows}}};\n"
            + function("f", ["for (int i = 0; i < n; i++)",
                             "a += rows[i].weight * sin(x[rows[i].place]);"]))


def unreached(units: int) -> str:
    body = ["for (int i = 0; i < n; i++) x[i] = a = a * x[i] + b;"]
    return "".join(function(f"g{k}", body) for k in range(units)) + function("f", body)


SHAPES: dict[str, Callable[[int], str]] = {
    shape.__name__: shape
    for shape in (straight, branches, loops, functions, nests, fields, table, unreached)
}

REQUEST = """
void __enzyme_autodiff(void *, ...);
void gradient(double *x, double *dx, int n) { __enzyme_autodiff((void *)f, x, dx, n); }
"""


def source(shape: str, units: int) -> str:
    return "double sin(double);\n" + SHAPES[shape](units) + REQUEST
