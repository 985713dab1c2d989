"""Random regular loop nests, of the kinds that invite a loop transformation, and near misses.

A near miss differs from its nest in one flaw that makes the transformation illegal. The harness
adds one more to every program, by also running it on overlapping arguments.
"""

from random import Random

from expressions import Expressions

Lines = list[str]


class Nest:
    def __init__(self, rng: Random, name: str) -> None:
        self.rng = rng
        self.name = name
        self.draw = Expressions(rng)
        self.mix = self.draw.mix
        self.helpers: Lines = []

    def flaw(self, *flaws: str) -> str:
        """One of the statements `flaws` half of the time, else nothing."""
        return f"{self.rng.choice(flaws)} /* near miss */" if self.rng.random() < 0.5 else ""

    def span(self, i: str, start: str, end: str) -> str:
        if self.rng.random() < 0.15:
            return f"for (int {i} = {end} - 1; {i} >= {start}; {i}--)"
        return f"for (int {i} = {start}; {i} < {end}; {i}++)"

    def result(self) -> str:
        return self.rng.choice(["sum", "sum", "0.5 * sum + s", "sum * s", "sin(0.1 * sum)"])

    def reduction(self) -> str:
        """A sum over independent iterations, each with scratch that it writes before reading."""
        make, release = self.rng.choice([
            ("real t[SCRATCH];", ""), ("real *t = w;", ""), (f"real *t = {self.name}_global;", ""),
            *[("real *t = (real *)malloc((m + 1) * sizeof(real));", "free(t);")] * 2])
        fill = self.rng.choice([
            f"t[j] = {self.mix('x[i * m + j]', 'y[j]')};",
            f"t[j] = {self.mix('c[i * m + j]', 'x[j]', 's')};",
            f"t[j] = {self.mix('x[index[i] + j]', 'y[i]')};"])
        fold = self.rng.choice([
            f"term += 0.1 * {self.mix('t[j]', 't[m - 1 - j]')};", "term = larger(term, t[j]);",
            "term = 0.5 * term * c[i] + t[j];",
            *["for (int k = 0; k <= j; k++) term += 0.01 * t[k] * y[j + k];"] * 2,
            "if (t[j] > 0.4173) term += 0.1 * t[j] * y[index[i] + j];"])
        carried = self.rng.random() < 0.2
        work = f"""
            {self.span('j', '1' if carried else '0', 'm')} {fill}
            {'t[0] = 0.5 * t[0] + 0.5 * x[i]; /* near miss */' if carried else ''}
            real term = s;
            {self.span('j', '0', 'm')} {fold}"""
        if self.rng.random() < 0.35:
            self.helpers += [f"NOINLINE static real {self.name}_term(PARAMETERS, real *t, int i)",
                             "{", *layout(work + "\nreturn term;"), "}", ""]
            work = f"real term = {self.name}_term(x, y, s, c, w, index, n, m, t, i);"
        flaw = self.flaw("term *= cos(sum);", "y[0] = sin(term);", "x[(i + 1) * m] *= cos(term);",
                         "if (term > 0.7312) break;", "if (i == 2) sum *= 0.5;", "s = sin(term);",
                         "term += 0.1 * t[m]; t[m] = sin(term);")
        return f"""
            {make}
            real sum = 0;
            t[0] = t[m] = s;
            for (int i = 0; i < n; i++) {{
                {work}
                {'' if carried else flaw}
                sum += {self.mix('term')};
            }}
            {'sum += t[0]; /* near miss */' if self.rng.random() < 0.1 else ''}
            {release}
            return {self.result()};"""

    def stencil(self) -> str:
        update = self.rng.choice(["=", "=", "+="])
        if self.rng.random() < 0.5:
            taps = [f"x[i + {k}]" for k in self.rng.sample(range(-2, 3), self.rng.randint(2, 4))]
            header = self.span("i", "2", "n")
        else:
            taps = self.rng.sample(["x[i - 1]", "x[i + 1]", "x[i - m]", "x[i + m]", "x[i]"], 4)
            rows = self.span("r", "1", "n - 1")
            header = rows + " " + self.span("i", "r * m + 1", "r * m + m - 1")
        flaw = self.flaw("y[i] += 0.3 * y[i - 1];", "x[i] = 0.5 * y[i];", "y[i + 1] *= cos(x[i]);",
                         "y[index[i]] += 0.1 * x[i];")
        return f"""
            {header} {{
                y[i] {update} {self.mix(*taps, self.rng.choice(['s', 'c[i]']))};
                {flaw}
            }}
            return s * y[n / 2];"""

    def time_steps(self) -> str:
        advance = self.rng.choice([
            "real *old = u; u = v; v = old;", "memcpy(u, v, (n + 2) * sizeof(real));",
            "for (int i = 1; i <= n; i++) u[i] = 0.5 * (u[i] + v[i]);"])
        flaw = self.flaw("y[step % 3] = sin(u[1]);", "sum += u[n / 2] * v[0];", "s *= cos(u[0]);",
                         "if (u[1] > 0.6183) break;", "w[0] = 0.5 * w[0] + u[1]; u[0] = sin(w[0]);",
                         "u[0] = u[n];")
        return f"""
            real *u = (real *)malloc((n + 2) * sizeof(real));
            real *v = (real *)calloc(n + 2, sizeof(real));
            real sum = 0;
            memcpy(u, x, (n + 2) * sizeof(real));
            for (int step = 0; step < m; step++) {{
                {self.span('i', '1', 'n + 1')}
                    v[i] = 0.8 * u[i] + 0.2 * {self.mix('u[i - 1]', 'u[i + 1]', 'y[i]', 's')};
                {advance}
                {flaw}
            }}
            for (int i = 0; i <= n; i++) sum += {self.mix('u[i]', 'c[i]')};
            {self.rng.choice(['', '', 'memcpy(y, u, n * sizeof(real));',
                              'for (int i = 0; i < n; i++) x[i + 1] = sin(u[i]);'])}
            free(u);
            free(v);
            return {self.result()};"""

    def relaxation(self) -> str:
        """Every step updates each element from itself, so that only the order of steps matters."""
        array = self.rng.choice(["u", "y"])
        update = self.mix(f"{array}[i]", self.rng.choice(["x[i]", "x[step]", "c[step] * s"]))
        flaw = self.flaw(f"{array}[i] += 0.1 * {array}[n - 1 - i];", "x[step] *= 0.99;")
        return f"""
            real u[128], sum = 0;
            for (int i = 0; i < n; i++) u[i] = x[i];
            {self.span('step', '0', 'm')} {self.span('i', '0', 'n')} {{
                {array}[i] = {self.rng.choice([update, f'0.5 * {array}[i] * c[i] + x[step] * s'])};
                {flaw}
            }}
            for (int i = 0; i < n; i++) sum += 0.1 * u[i] * y[i];
            return {self.result()};"""

    def factorisation(self) -> str:
        """Each element of a triangle is written once, from the rows before it."""
        flaw = self.flaw("l[j] *= 0.99;", "rest += 0.1 * l[0]; l[0] = sin(rest);",
                         "memset(l, 0, sizeof(real));", "y[j] = sin(rest);")
        return f"""
            real *l = (real *)calloc(m * m + 1, sizeof(real));
            real sum = 0;
            for (int i = 0; i < m; i++) for (int j = 0; j <= i; j++) {{
                real rest = x[i * m + j];
                {self.span('k', '0', 'j')} rest -= 0.1 * l[i * m + k] * l[j * m + k];
                {flaw}
                l[i * m + j] = {self.mix('rest', 's')};
            }}
            for (int i = 0; i < m; i++) sum += {self.mix('l[i * m + i]', 'y[i]')};
            free(l);
            return {self.result()};"""

    def phases(self) -> str:
        """Loops that hand an array on, each of which may or may not be reversed early."""
        fill = self.rng.choice([
            f"p[i] = {self.mix('x[i]', 's')};",
            "{ real dot = s; for (int j = 0; j < m; j++) dot += x[i] * y[j]; p[i] = dot; }",
            f"{{ p[i] = {self.mix('x[i]', 'y[i]')}; sum += p[i]; }}"])
        middle = self.rng.choice(["", "", "for (int i = 0; i < n; i++) p[i] *= cos(y[i]);",
                                  "for (int i = 0; i < n; i++) sum += x[i] * p[n - 1 - i];"])
        return f"""
            real *p = (real *)malloc((n + 1) * sizeof(real)), sum = 0;
            {self.span('i', '0', 'n')} {fill}
            {middle}
            {self.span('i', '0', 'n')} sum += {self.rng.choice(['p[i]', self.mix('p[i]', 'x[i]')])};
            free(p);
            {self.flaw("y[0] = sum;", "x[n / 2] = 0.5 * sum;")}
            return {self.result()};"""

    def samples(self) -> str:
        """Independent recurrences, some with memory of their own, whose results are used later."""
        make, release = self.rng.choice([
            ("real *t = w;", ""), ("real t[m + 1];", ""),
            ("real *t = (real *)malloc((m + 1) * sizeof(real));", "free(t);"),
            ("real *t = (real *)calloc(m + 1, sizeof(real));", "free(t);")])
        scratch = f"""{make}
            for (int j = 0; j <= m; j++) t[j] = x[j] * a;
            for (int k = m; k > 0; k--) for (int j = 0; j < k; j++)
                t[j] = 0.4 * t[j + 1] * c[k] + 0.3 * t[j] * y[j];
            a = t[0];
            {release}"""
        recurrence = "for (int j = 0; j < m; j++) a = 0.5 * a / (1 + a * a) + 0.3 * y[j] * s;"
        place = self.rng.choice(["p[i]", "p[i]", "p[index[i] % n]", "p[i / 2]", "y[300 + i]"])
        flaw = self.flaw("a *= weights;", "a += 0.1 * p[i / 2];", "x[i + 1] *= 0.99;",
                         "if (a > 0.6173) break;", "sum *= 0.9;")
        return f"""
            real *p = (real *)calloc(n + 1, sizeof(real)), sum = 0, weights = 0.1;
            for (int i = 0; i < n; i++) {{
                real a = x[i];
                {self.rng.choice([scratch, recurrence])}
                {flaw}
                {self.rng.choice([f'{place} = a;', 'sum += a * a;'])}
                weights += 0.01 * c[i];
            }}
            {self.flaw("y[0] = sin(sum);", "x[n / 2] = p[0];")}
            for (int i = 0; i < n; i++) sum += 0.1 * p[i] * p[n - 1 - i];
            free(p);
            return {self.result()};"""

    def forcing(self) -> str:
        """Time steps that each compute the same costly values, or read the same scattered ones."""
        term = self.rng.choice(["sin(x[i])", "1 / (2 + square(c[i] * s))", "x[index[i]]",
                                "x[i * m]", "cos(c[i] * x[j])"])
        flaw = self.flaw("x[step] *= 0.99;", "s *= 0.99;", "y[step] = sin(u[0]);",
                         "if (u[0] > 0.5183) break;")
        return f"""
            real u[128], sum = 0;
            for (int i = 0; i <= n; i++) u[i] = y[i];
            for (int step = 0; step < m; step++) {{
                {self.rng.choice(['', '', 'if (m > 2)', 'if (step != 1)'])}
                for (int j = 0; j < {self.rng.choice(['m', 'm', 'step'])}; j++)
                    {self.span('i', '0', 'n')} u[i] = 0.6 * u[i] + 0.2 * c[j] * {term};
                {flaw}
            }}
            for (int i = 0; i < n; i++) sum += 0.1 * u[i] * u[i + 1];
            return {self.result()};"""

    def records(self) -> str:
        """Elements of two or three numbers each, updated in place."""
        size = self.rng.choice([2, 3])
        other = self.rng.choice(["x", "y + m", "y + 400"])
        flaw = self.flaw(f"p[{size}] *= 0.99;", "q[0] = sin(p[0]);", "if (i % 3) p[0] = s;")
        return f"""
            {self.span('i', '0', 'n')} {{
                real *p = y + {size} * i, *q = {other} + {size} * i, first = p[0];
                p[0] = 0.5 * first * q[1] - 0.3 * p[{size - 1}] * q[0];
                p[1] += 0.2 * first * q[{size - 1}] * {self.rng.choice(['s', 'c[i]'])};
                {flaw}
            }}
            return s * y[n / 2];"""

    def matrix_product(self) -> str:
        left = self.rng.choice(["x[i * m + k]", "x[k * n + i]", "c[i * m + k]"])
        right = self.rng.choice(["x[400 + k * m + j]", "x[400 + j * m + k]", "x[k * m + j]"])
        rows, columns = self.span("i", "0", "n"), self.span("j", "0", "m")
        inner = self.span("k", "0", "m")
        flaw = self.flaw("y[i * m + j] += 0.01 * y[j];", "x[j] *= 0.99;", "if (j > i) break;")
        if self.rng.random() < 0.5:
            loops = " ".join(self.rng.sample([rows, columns, inner], 3))
            nest = f"{loops} {{\ny[i * m + j] += 0.1 * {left} * {right};\n{flaw}\n}}"
        else:
            nest = f"""{rows} {columns} {{
                real dot = s;
                {inner} dot += {left} * {right};
                y[i * m + j] = {self.rng.choice(['dot', 'tanh(dot)'])};
                {flaw}
            }}"""
        return f"""
            {nest}
            real sum = 0;
            for (int i = 0; i < n * m; i++) sum += 0.1 * y[i] * {self.rng.choice(['y', 'c'])}[i];
            return {self.result()};"""

    def pairs(self) -> str:
        flaw = self.flaw("x[j] *= 0.99;", "y[j] += 0.01 * gap;", "if (gap > 1.1372) break;")
        return f"""
            real sum = 0;
            for (int i = 0; i < n; i++) {self.span('j', self.rng.choice(['0', 'i + 1']), 'n')} {{
                real gap = x[i] - x[j];
                if (gap * gap < {self.draw.constant()}1)
                    sum += 0.1 * {self.mix('gap', self.rng.choice(['y[j]', 'y[i]', 's']))};
                {flaw}
            }}
            return {self.result()};"""

    def maximum(self) -> str:
        flaw = self.flaw("x[0] = s;", "y[i] = top;", "sum += 0.1 * top;", "x[i] *= 0.5;")
        return f"""
            real top = x[0], sum = 1;
            {self.span('i', '1', 'n')} {{
                top = {self.rng.choice(['fmax', 'larger'])}(top, {self.mix('x[i]')});
                {flaw}
            }}
            for (int i = 0; i < n; i++) sum += exp(x[i] - top);
            return top + log(1 + sum * sum);"""

    def elimination(self) -> str:
        """A triangular update in place, as in a factorisation."""
        flaw = self.flaw("y[k * m + k] *= cos(factor);", "x[i] = factor;")
        return f"""
            real sum = 0;
            for (int k = 0; k < m; k++) {{
                {self.span('i', 'k + 1', 'n')} {{
                    real factor = y[i * m + k] / (4 + square(y[k * m + k]));
                    {self.span('j', self.rng.choice(['k', 'k + 1']), 'm')}
                        y[i * m + j] -= factor * y[k * m + j];
                    {flaw}
                }}
                sum += {self.mix('y[k * m + k]', 'x[k]')};
            }}
            return {self.result()};"""


def layout(text: str) -> Lines:
    """Drops empty lines and indents the rest by their braces."""
    lines, depth, hanging = [], 1, False
    for line in filter(None, map(str.strip, text.splitlines())):
        depth -= line.startswith("}")
        lines.append("    " * (depth + hanging) + line)
        depth += line.endswith("{")
        hanging = line.endswith(")")
    return lines


def program(rng: Random, name: str) -> Lines:
    nest = Nest(rng, name)
    kinds = [nest.reduction] * 3 + [nest.stencil, nest.time_steps, nest.matrix_product] * 2
    body = rng.choice(kinds + [nest.pairs, nest.maximum, nest.elimination, nest.factorisation,
                               nest.records, nest.phases, nest.phases, nest.relaxation,
                               nest.relaxation, nest.forcing, *[nest.samples] * 3])()
    return [*nest.helpers, f"static real {name}(PARAMETERS)", "{", *layout(body), "}"]
