"""The generalised linear mixed model: η = offset + X β + Z Λ u, where u is standard normal.

`fit.py` has `problem.py` arrange the rows, and then runs `start.py` and `search.py`. At each β
and Λ, `modes.py` finds the most likely u, `laplace.py` or `quadrature.py` integrates around it,
and `quadratic.py` gives the next step. Beneath them are the rows' losses (`response.py`), the
products with Z (`columns.py`) and the precision of u (`precision.py`).
"""
