"""The kinds of response that a model may declare. Each refuses what the model cannot use."""

from rlike.errors import DataError
from rlike.language.values.kinds import Matrix, Value


class Response:
    """Any response. A model with a kind of its own, such as ordered categories, has a subclass."""

    is_needed = True

    def check(self, function: str, label: str, prototype: Value) -> None:
        """`prototype` has the response's type and levels, but no rows."""


class OneColumn(Response):
    def check(self, function: str, label: str, prototype: Value) -> None:
        if isinstance(prototype, Matrix) and len(prototype.columns) > 1:
            raise DataError(f"{function}() takes one response, but {label} has several.")
