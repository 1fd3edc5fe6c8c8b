"""`Pair(a, b) ~ 1`, the formula of a paired test."""

import numpy as np

from rlike.data.values import Matrix, Value
from rlike.formulas.site import Site, r_function
from rlike.formulas.syntax import Call, Node


@r_function("Pair")
def _pair(site: Site, x: Value, y: Value) -> Value:
    first, second = site.numbers(x), site.numbers(y)
    if first.ndim > 1 or first.shape != second.shape:
        raise site.error("this takes two columns of the same length")
    return Matrix(np.array([first, second]), ("x", "y"))


def is_pair(node: Node) -> bool:
    return isinstance(node, Call) and node.function.rpartition("::")[2] == "Pair"
