"""The generalised linear mixed model: η = offset + X β + Z Λ u, where u is standard normal.

`fit.py` gathers the rows (`response.py`, `columns.py`) and calls `search.py`. At each β and Λ,
`modes.py` finds the most likely u, and `laplace.py` or `quadrature.py` integrates around it.
"""
