"""Generalised linear models.

Read `fit.py`, `families.py` and `distributions.py`; then `passes.py` and `scoring.py`, which make
the fit; then `model.py`. `barrier.py`, `peaks.py` and `separation.py` serve hard fits alone.
"""
