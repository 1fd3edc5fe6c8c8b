"""Does progabide reduce seizures? Each patient was counted at four visits.

The data are from Thall and Vail (1990, Biometrics 46, 657-671), as `epil` in the R package MASS.
"""

from pathlib import Path

from rlike import *

d = read_csv(Path(__file__).parent / "data" / "epil.csv")
d["subject"], d["visit"] = factor(d["subject"]), factor(d["period"])
print(aggregate("y ~ trt + period", data=d, FUN=mean))
d = d[d["subject"] != 49].copy()  # This patient's counts are far above all others.

# The counts vary four times as much as a Poisson regression allows.
fixed = "y ~ log(base / 4) + trt + scale(age) + visit"
plain = glm(fixed, family=poisson, data=d)
print(f"Dispersion: {sum(resid(plain, type='pearson') ** 2) / df_residual(plain):.2f}")

# An effect for each patient explains most of that, and one for each count explains the rest.
by_patient = glmer(f"{fixed} + (1 | subject)", family=poisson, data=d)
d["count"] = factor(range(len(d)))
fit = update(by_patient, ". ~ . + (1 | count)")
print(anova(by_patient, fit))
print(summary(fit, correlation=False))

# Report the rate in each arm, and the ratio of the two.
print(emmeans(fit, "pairwise ~ trt", type="response"))
ratios = tidy(fit, effects="fixed", conf_int=True, exponentiate=True)
print(kable(ratios[["term", "estimate", "conf.low", "conf.high", "p.value"]], digits=3))
