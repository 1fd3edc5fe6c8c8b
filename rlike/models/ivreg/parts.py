"""The parts of a formula with instruments: `y ~ regressors | instruments`.

Three parts are `y ~ exogenous | endogenous | excluded instruments`.
"""

from dataclasses import dataclass

from rlike.errors import FormulaError
from rlike.language.formulas.grammar import Grammar, parts_of_right, with_variables
from rlike.language.formulas.syntax import DOT, Chain, Node, join
from rlike.language.formulas.terms import Formula, Terms, expand


@dataclass(frozen=True)
class InstrumentGrammar(Grammar):
    def terms(self, formula: Formula, columns: tuple[str, ...]) -> Terms:
        """The regressors' terms. The instruments' variables join their frame."""
        first, *others = _two_parts(formula)
        regressors = super().terms(Formula(formula.left, first), columns)
        if not others:
            return regressors
        instruments = Formula(None, others[0])
        if instruments.has_dot:  # The dot stands for the regressors.
            instruments = Formula(None, regressors.formula.right).updated(instruments)
        own = super().terms(instruments, columns)
        whole = Formula(formula.left, _joined([regressors.formula.right, instruments.right]))
        used = {label: own.variables[label] for label in own.predictors}
        return with_variables(regressors, whole, used)

    def variables(self, formula: Formula) -> list[Node]:
        return list(self.terms(formula, ()).variables.values())

    def updated(self, formula: Formula, change: Formula) -> Formula:
        """Update each part separately. A part that `change` leaves out stays as it is."""
        old, new = _two_parts(formula), parts_of_right(change)
        if len(new) > 2:
            return Formula(
                Formula(formula.left, DOT).updated(Formula(change.left, DOT)).left, change.right
            )
        first = Formula(formula.left, old[0]).updated(Formula(change.left, new[0]))
        if len(old) == len(new) == 1:
            return first
        second = Formula(None, old[-1]).updated(Formula(None, new[1] if new[1:] else DOT))
        return Formula(first.left, _joined([first.right, second.right]))


def instrument_terms(formula: Formula) -> Terms:
    """The instruments in a fit's formula, or the regressors if it has no instruments."""
    return expand(Formula(None, parts_of_right(formula)[-1]))


def _joined(parts: list[Node]) -> Node:
    return Chain(tuple(parts), ("|",))


def _two_parts(formula: Formula) -> list[Node]:
    right = formula.right
    if isinstance(right, Chain) and set(right.operators) == {"-"}:
        # A refit subtracts variables from the whole right side, to stay on the same rows.
        first, *others = _two_parts(Formula(None, right.operands[0]))
        return [Chain((first, *right.operands[1:]), right.operators), *others]
    parts = parts_of_right(formula)
    if len(parts) > 3:
        raise FormulaError(
            f"{formula} has {len(parts)} parts. Write y ~ regressors | instruments, or "
            "y ~ exogenous | endogenous | instruments."
        )
    if len(parts) < 3:
        return parts
    exogenous, *others = parts
    sums = (Formula(None, join("+", [own, exogenous])) for own in others)
    return [one.right if one.has_dot else Formula(None, DOT).updated(one).right for one in sums]
