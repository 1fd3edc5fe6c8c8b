"""From data to odds ratios and a plot: which mothers have babies of low weight?"""

from rlike import *
from rlike.datasets import birthwt

births = birthwt.assign(
    race=factor(birthwt["race"], labels=["white", "black", "other"]),
    smoke=factor(birthwt["smoke"], labels=["no", "yes"]),
)
full = glm("low ~ age + lwt + race + smoke + ht + ui + ftv", family=binomial, data=births)
print(drop1(full, test="Chisq"))

# Age and the number of visits add little, singly or together.
fit = update(full, ". ~ . - age - ftv")
print(anova(fit, full))
print(summary(fit))

# Odds ratios, with limits by profile likelihood.
ratios = tidy(fit, conf_int=True, exponentiate=True)
print(kable(ratios[["term", "estimate", "conf.low", "conf.high", "p.value"]], digits=3))

# The chance of a low weight against the mother's own, for smokers and for the others.
plot_bands(fit, "lwt", by="smoke").figure.savefig("low_birth_weight.png")
