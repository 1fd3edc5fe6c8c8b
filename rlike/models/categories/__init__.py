"""Ordered and unordered outcomes: `polr` and `multinom`.

`classes.py` reads the response and `rows.py` sums a likelihood over the rows. `ordinal.py` and
`multinomial.py` have the two likelihoods. `polr.py` and `multinom.py` give them R's interface, and
`model.py` has what the two fits share.
"""
