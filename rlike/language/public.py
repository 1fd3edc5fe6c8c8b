"""The public names of this folder."""

import rlike.language.functions.bases
import rlike.language.functions.dates
import rlike.language.functions.factors
import rlike.language.functions.groups
import rlike.language.functions.numeric
import rlike.language.functions.rows
import rlike.language.functions.summaries
import rlike.language.functions.text  # noqa: F401
from rlike.language.formulas.terms import as_formula

__all__ = ["as_formula"]
