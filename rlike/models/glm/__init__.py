"""Generalised linear models.

`fit.py` reads the call, `irls.py` has the loop that makes the fit, and `problem.py` has the passes
over the rows that the loop asks for. `model.py` gives the result R's fields. Families and links
are in `fits/families`.

An ordinary fit needs no more. `restarts.py`, `barrier.py`, `peaks.py` and `separation.py` are for
the fits on which R fails.
"""
