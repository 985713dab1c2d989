"""Random real-valued C expressions that stay small and have no poles."""

from collections.abc import Callable
from random import Random

Leaf = Callable[[], str]

# Each form comes with a bound on its size, given bounds on the sizes of its operands.
UNARY: list[tuple[str, Callable[[float], float]]] = [
    ("sin({0})", lambda a: 1),
    ("cos({0})", lambda a: 1),
    ("tanh({0})", lambda a: 1),
    ("atan({0})", lambda a: 1.6),
    ("exp(-square({0}))", lambda a: 1),
    ("log(1.5 + square({0}))", lambda a: 1 + a),
    ("sqrt(0.5 + square({0}))", lambda a: 1 + a),
    ("pow(1.25 + square({0}), -0.75)", lambda a: 1),
    ("square({0})", lambda a: a * a),
    ("fabs({0})", lambda a: a),
    ("(-{0})", lambda a: a),
]
BINARY: list[tuple[str, Callable[[float, float], float]]] = [
    *[("({0} + {1})", lambda a, b: a + b), ("({0} * {1})", lambda a, b: a * b)] * 3,
    ("({0} - {1})", lambda a, b: a + b),
    ("({0} / (1.5 + square({1})))", lambda a, b: a),
    ("fmax({0}, {1})", max),
    ("fmin({0}, {1})", max),
    ("larger({0}, {1})", max),
]
LIMIT = 2.0


class Expressions:
    """Draws expressions over the operands that a `Leaf` supplies."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng

    def constant(self) -> str:
        return f"{self.rng.uniform(0.1, 0.9):.3f}"

    def value(self, leaf: Leaf, depth: int = 2) -> str:
        """An expression no larger than LIMIT while its operands are not."""
        text, bound = self.tree(leaf, depth)
        if bound <= LIMIT:
            return text
        if bound <= 3 * LIMIT:
            return f"({LIMIT / bound:.3f} * {text})"
        return f"{self.rng.choice(['sin', 'tanh', 'atan'])}({text})"

    def mix(self, *operands: str) -> str:
        """An expression that reads every one of `operands`."""
        terms = [self.value(self.among(operand), self.rng.randrange(2)) for operand in operands]
        self.rng.shuffle(terms)
        text = terms[0]
        for term in terms[1:]:
            text = f"0.5 * ({text} {self.rng.choice('+-**')} {term})"
        return f"({text})"

    def among(self, *operands: str) -> Leaf:
        return lambda: self.rng.choice(operands)

    def comparison(self, leaf: Leaf) -> str:
        """The offset keeps two copies of one value from tying."""
        offset = self.rng.uniform(0.01, 0.3)
        return f"{leaf()} {self.rng.choice('<>')} 0.5 * {leaf()} + {offset:.5f}"

    def tree(self, leaf: Leaf, depth: int) -> tuple[str, float]:
        if depth == 0:
            return leaf(), LIMIT
        draw = self.rng.random()
        left, a = self.tree(leaf, self.rng.randrange(depth))
        if draw < 0.3:
            form, unary_bound = self.rng.choice(UNARY)
            return form.format(left), unary_bound(a)
        if draw < 0.38:
            return f"({left} {self.rng.choice('+*')} {self.constant()})", a + 1
        right, b = self.tree(leaf, depth - 1)
        if draw < 0.44:
            return f"({self.comparison(leaf)} ? {left} : {right})", max(a, b)
        form, binary_bound = self.rng.choice(BINARY)
        return form.format(left, right), binary_bound(a, b)
