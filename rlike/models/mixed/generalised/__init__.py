"""The generalised linear mixed model: η = offset + X β + Z Λ u, where u is standard normal.

`fit.py` arranges the rows with `problem.py`, and then runs `start.py` and `search.py`. At each β
and Λ, `modes.py` finds the most likely u, `laplace.py` or `quadrature.py` integrates around it, and
`quadratic.py` gives the next step. These rest on the rows' losses (`response.py`), the products
with Z (`columns.py`) and the precision of u (`precision.py`).
"""
