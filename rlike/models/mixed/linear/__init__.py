"""The linear mixed model.

`fit.py` names the four stages: the random design, `objective.py`, `optimise.py` and `model.py`.
The second rests on `condense.py` and `corner.py`, and the third on `derivatives.py`.
"""
