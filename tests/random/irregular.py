"""Random programs with arbitrary control flow and memory traffic.

Loop counters and the entries of `index` stay below 20 and arrays hold 48 elements, so that every
subscript drawn here is in range. Locals are declared first, since the oracle is compiled as C++,
where a goto may not pass an initialiser.
"""

from collections.abc import Callable
from random import Random

from expressions import Expressions

Lines = list[str]

HELPER_PARAMETERS = "real *x, real *y, real s, const real *c, const int *index, int n, int m"
FEATURES = ["stack", "heap", "global", "workspace", "pointers", "records", "unions", "copies",
            "jumps", "switch", "while"]
SCRATCH = {"stack": "stack", "heap": "heap", "global": "{name}_global", "workspace": "w"}
MAX_LOOP_DEPTH = 3


class Function:
    """One function body, drawn from a random subset of FEATURES so that programs differ in kind."""

    def __init__(self, rng: Random, name: str, callees: list[str], is_entry: bool) -> None:
        self.rng = rng
        self.draw = Expressions(rng)
        self.callees = callees
        self.features = [feature for feature in FEATURES if rng.random() < 0.35
                         and (is_entry or feature not in ("global", "workspace"))]
        self.scratch = [array.format(name=name) for feature, array in SCRATCH.items()
                        if feature in self.features]
        self.arrays = ["x", "y", *self.scratch]
        self.writable = self.arrays + (["p", "q"] if "pointers" in self.features else [])
        self.readable = self.writable + ["x", "c"] + (["r"] if "pointers" in self.features else [])
        self.counters: list[str] = []
        self.labels = 0
        self.budget = rng.randint(4, 12) if is_entry else rng.randint(1, 4)

    def body(self) -> Lines:
        lines = self.declarations()
        while self.budget > 0:
            lines += self.statement()
        terms = " + ".join(f"{self.draw.constant()} * {array}[i0]" for array in self.arrays)
        lines += ["for (i0 = 0; i0 < n + 2; i0++)", f"    b += 0.1 * ({terms});"]
        return lines + self.leave("a + b * d")

    def declarations(self) -> Lines:
        lines = ["int i0 = 0, i1 = 0, i2 = 0;", "real a = s, b = x[0], d = y[1];"]
        if "stack" in self.features:
            lines.append("real stack[SCRATCH];")
        if "heap" in self.features:
            lines.append("real *heap = (real *)malloc(SCRATCH * sizeof(real));")
        for array in self.scratch:
            if array != "w":
                lines += self.rng.choice([
                    [f"memset({array}, 0, SCRATCH * sizeof(real));"],
                    [f"memcpy({array}, x, SCRATCH * sizeof(real));"],
                    ["for (i0 = 0; i0 < SCRATCH; i0++)", f"    {array}[i0] = s * y[i0];"]])
        if "pointers" in self.features:
            first, second = self.rng.sample(self.arrays, 2)
            lines += [f"real *p = {first}, *q = {second};", "const real *r = c;"]
        if "records" in self.features:
            lines += ["struct record records[3];", "memset(records, 0, sizeof records);",
                      "records[1].weight = x[2];"]
        if "unions" in self.features:
            lines += ["struct tagged cells[2];", "set_count(&cells[0], n);",
                      "set_real(&cells[1], x[1]);"]
        return lines

    def leave(self, result: str) -> Lines:
        return [f"a = {result};", *(["free(heap);"] if "heap" in self.features else []),
                "return a;"]

    def integer(self) -> str:
        return self.rng.choice(self.counters * 3 + ["n", "m"])

    def subscript(self) -> str:
        i, j, k = self.integer(), self.integer(), self.rng.randrange(4)
        return self.rng.choice([i, i, i, f"{i} + {k}", f"{i} + {j}", f"2 * {i} + {k}", f"20 - {i}",
                                f"index[{i}]", f"({i} * 5 + {j}) % 7", str(k)])

    def scalar(self) -> str:
        return self.rng.choice("abd")

    def element(self) -> str:
        return f"{self.rng.choice(self.writable)}[{self.subscript()}]"

    def record(self) -> str:
        return f"records[({self.integer()} + {self.rng.randrange(3)}) % 3]"

    def field(self) -> str:
        return self.record() + self.rng.choice([".weight", ".pair[0]", ".pair[1]"])

    def cell(self) -> str:
        return f"cells[({self.integer()} + {self.rng.randrange(2)}) % 2]"

    def leaf(self) -> str:
        draw = self.rng.random()
        if draw < 0.15 and "records" in self.features:
            return self.field()
        if draw > 0.88 and "unions" in self.features:
            return f"as_real(&{self.cell()})"
        if draw < 0.4:
            return self.rng.choice("abds")
        return f"{self.rng.choice(self.readable)}[{self.subscript()}]"

    def value(self) -> str:
        return self.draw.value(self.leaf)

    def condition(self) -> str:
        i = self.integer()
        return self.rng.choice([self.draw.comparison(self.leaf)] * 3 + [
            f"{i} % 2", f"index[{i}] > 8", f"{i} > 1 && {self.draw.comparison(self.leaf)}"])

    def label(self) -> str:
        self.labels += 1
        return f"label{self.labels}"

    def block(self) -> Lines:
        lines = self.statement()
        while self.budget > 0 and self.rng.random() < 0.55:
            lines += self.statement()
        return indent(lines)

    def statement(self) -> Lines:
        self.budget -= 1
        kinds: list[Callable[[], Lines]] = [self.assignment] * 5
        by_feature = {"pointers": self.repoint, "records": self.record_update,
                      "unions": self.union_update, "copies": self.copy, "jumps": self.jump}
        kinds += [kind for feature, kind in by_feature.items() if feature in self.features] * 2
        kinds += [self.call] * (2 if self.callees else 0) + [self.clear] * bool(self.scratch)
        if self.budget > 0:
            kinds += [self.branch] * 2 + [self.switch] * ("switch" in self.features)
            if len(self.counters) < MAX_LOOP_DEPTH:
                kinds += [self.loop] * (3 if self.counters else 9)
        return self.rng.choice(kinds)()

    def assignment(self) -> Lines:
        target = self.scalar() if self.rng.random() < 0.4 else self.element()
        value = self.value()
        return [self.rng.choice([
            f"{target} = {value};", f"{target} = {value};", f"{target} += 0.1 * {value};",
            f"{target} = 0.5 * ({target} - {value});", f"{target} *= cos({value});",
            f"{target} = larger({target}, {self.leaf()});",
            f"{target} = {self.rng.choice([self.leaf(), self.draw.constant()])};"])]

    def branch(self) -> Lines:
        lines = [f"if ({self.condition()}) {{", *self.block()]
        if self.rng.random() < 0.5:
            lines += ["} else {", *self.block()]
        return lines + ["}"]

    def switch(self) -> Lines:
        lines = [f"switch (index[{self.integer()}] % 4) {{"]
        for case in ["case 0:", "case 2:", "default:"]:
            lines += [case, *self.block(), *(["    break;"] if self.rng.random() < 0.7 else [])]
        return lines + ["}"]

    def loop(self) -> Lines:
        i = f"i{len(self.counters)}"
        end = self.rng.choice(["m", "m", "3", *self.counters] if self.counters else "nnnm4")
        self.counters.append(i)
        forms = [self.counted_loop] * 2 + [self.while_loop] * ("while" in self.features)
        lines = self.rng.choice(forms + [self.jumping_loop] * ("jumps" in self.features))(i, end)
        self.counters.pop()
        return lines

    def counted_loop(self, i: str, end: str) -> Lines:
        start = self.rng.choice(["1", *self.counters[:-1]])
        header = self.rng.choice([f"{i} = 0; {i} < {end}; {i}++"] * 3 + [
            f"{i} = {end} - 1; {i} >= 0; {i}--", f"{i} = {end}; {i} > 0; {i} -= 2",
            f"{i} = {start}; {i} < {end}; {i} += {self.rng.randint(1, 3)}",
            f"{i} = 1; {i} <= {end}; {i} *= 2"])
        return [f"for ({header}) {{", *self.block(), "}"]

    def while_loop(self, i: str, end: str) -> Lines:
        test = f"++{i} < {end} && ({self.condition()})"
        if self.rng.random() < 0.5:
            return [f"{i} = -1;", f"while ({test}) {{", *self.block(), "}"]
        return [f"{i} = 0;", "do {", *self.block(), f"}} while ({test});"]

    def jumping_loop(self, i: str, end: str) -> Lines:
        """A loop that a goto enters in the middle, or leaves."""
        label = self.label()
        jump = [f"if ({self.condition()})", f"    goto {label};"]
        header = f"for (; {i} < {end}; {i}++) {{"
        if self.rng.random() < 0.5:
            return [f"{i} = 0;", *jump, header, *self.block(), f"{label}:;", *self.block(), "}"]
        return [f"{i} = 0;", header, *self.block(), *indent(jump + self.assignment()), "}",
                *self.assignment(), f"{label}:;"]

    def jump(self) -> Lines:
        if self.counters and self.rng.random() < 0.75:
            return [f"if ({self.condition()})", f"    {self.rng.choice(['break', 'continue'])};"]
        return [f"if ({self.integer()} > 1 && ({self.condition()})) {{",
                *indent(self.leave(f"a + {self.value()}")), "}"]

    def repoint(self) -> Lines:
        first, second = self.rng.sample(self.arrays, 2)
        return [self.rng.choice([
            "{ real *old = p; p = q; q = old; }",
            f"{self.rng.choice('pq')} = {self.condition()} ? {first} : {second};",
            f"r = {self.condition()} ? c : {self.rng.choice(self.writable)};"])]

    def record_update(self) -> Lines:
        record = self.record()
        return [self.rng.choice([
            f"{self.field()} = {self.value()};", f"{record} = {self.record()};",
            f"{record} = scaled({self.record()}, sin({self.leaf()}));",
            f"{record}.id = {self.integer()}; {record}.flag = 1;",
            f"{self.scalar()} += 0.01 * ({record}.id + {record}.flag) * {self.field()};",
            "memmove(records + 1, records, 2 * sizeof *records);"])]

    def union_update(self) -> Lines:
        cell = self.cell()
        return [self.rng.choice([
            f"set_real(&{cell}, {self.value()});", f"set_count(&{cell}, {self.integer()});",
            f"{cell} = {self.cell()};", f"{self.element()} = through_union({self.value()});"])]

    def copy(self) -> Lines:
        target, source = self.rng.choice(self.writable), self.rng.choice(self.readable)
        distinct = target in self.scratch and source in self.arrays and source != target
        first, second = self.element(), self.element()
        return [self.rng.choice([
            f"{'memcpy' if distinct else 'memmove'}({target} + {self.rng.randrange(3)}, "
            f"{source} + {self.rng.randrange(3)}, {self.count()} * sizeof(real));",
            f"move_as_integer(&{first}, &{second});", f"swap(&{first}, &{second});"])]

    def count(self) -> str:
        return self.rng.choice([self.integer(), "1", "2", "5"])

    def clear(self) -> Lines:
        target = self.rng.choice(self.writable + self.scratch)
        return [f"memset({target} + {self.rng.randrange(3)}, 0, {self.count()} * sizeof(real));"]

    def call(self) -> Lines:
        callee = self.rng.choice(self.callees).format(integer=self.integer())
        arguments = [self.rng.choice(self.writable), self.rng.choice(self.writable), self.value(),
                     self.rng.choice(self.readable), "index", "m", "m / 2"]
        return [f"{self.scalar()} = tanh({callee}({', '.join(arguments)}));"]


def indent(lines: Lines) -> Lines:
    return ["    " + line for line in lines]


def helper(rng: Random, name: str, callees: list[str]) -> Lines:
    body = Function(rng, name, callees, is_entry=False).body()
    if rng.random() < 0.3:
        body[2:2] = ["if (n > 0)", f"    a = sin({name}(y, x, b * s, c, index, n / 2, m));"]
    attribute = rng.choice(["NOINLINE ", "NOINLINE ", ""])
    return [f"{attribute}static real {name}({HELPER_PARAMETERS})", "{", *indent(body), "}", ""]


def program(rng: Random, name: str) -> Lines:
    lines: Lines = []
    callees: list[str] = []
    for k in range(rng.choice([0, 0, 0, 1, 1, 2])):
        lines += helper(rng, f"{name}_helper{k}", callees)
        callees.append(f"{name}_helper{k}")
    if len(callees) == 2 and rng.random() < 0.7:
        lines += [f"static real (*const {name}_table[])({HELPER_PARAMETERS}) = "
                  f"{{{', '.join(callees)}}};", ""]
        callees = [f"{name}_table[{{integer}} % 2]"]
    body = Function(rng, name, callees, is_entry=True).body()
    return lines + [f"static real {name}(PARAMETERS)", "{", *indent(body), "}"]
