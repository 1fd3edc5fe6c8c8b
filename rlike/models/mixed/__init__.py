"""Linear mixed models.

`fit.py` names the four stages: `random_design.py`, `objective.py`, `optimise.py` and `model.py`.
The second rests on `condense.py` and `corner.py`, and the third on `derivatives.py`.
"""
