"""Does D-penicillamine prolong life in primary biliary cirrhosis?

The data are from the Mayo Clinic trial of 1974 to 1984 (Therneau and Grambsch 2000), as `pbc` in
the R package survival.
"""

from pathlib import Path

import numpy as np

from rlike import *

d = read_csv(Path(__file__).parent / "data" / "pbc.csv")
d = d[d["trt"].notna()].copy()  # The others were followed, but not randomised.
d["arm"] = factor(d["trt"], levels=[2, 1], labels=["placebo", "DPCA"])
d["dead"] = ifelse(d["status"] == 2, 1, 0)  # A transplant counts as censoring.
d["years"] = d["time"] / 365.25

# The arms are alike at the start.
print(tapply(d["chol"], d["arm"], median, na_rm=True))
print(wilcox_test("bili ~ arm", data=d))

# Their survival is alike too.
curves = survfit("Surv(years, dead) ~ arm", data=d)
print(curves)
print(summary(curves, times=[1, 5, 10]))
print(survdiff("Surv(years, dead) ~ arm + strata(stage)", data=d))
ax = plot(curves, col=["black", "red"], mark_time=True, at_risk=True, xlab="Years")
ax.figure.savefig("survival_by_arm.png")

# Adjust for the known risks, and check that the hazards are proportional.
fit = coxph("Surv(years, dead) ~ arm + age + log(bili) + albumin + factor(edema)", data=d)
print(summary(fit))
print(cox_zph(fit))
print(anova(fit, update(fit, ". ~ . + arm:log(bili)")))

# Report hazard ratios, and the five-year survival of a typical patient.
print(np.exp(cbind(dict(HR=coef(fit)), confint(fit))).round(2))
patient = data_frame(arm="DPCA", age=50, bili=1, albumin=3.5, edema=0)
print(summary(survfit(fit, newdata=patient), times=5))
