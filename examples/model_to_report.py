"""From a first fit, through checks and selection, to a table for a report."""

from rlike import *
from rlike.datasets import airquality

air = na_omit(airquality)
first = lm("Ozone ~ Solar.R + Wind + Temp + Day", data=air)
print(summary(first))

# The residuals are skewed, and one day pulls far harder on the fit than the others.
print(shapiro_test(resid(first)))
print(cooks_distance(first).nlargest(3))
print(vif(first))

# Box-Cox points to a power near 1/4, so model the fourth root. Then let AIC choose the terms.
print(boxcox(first, plotit=False))
rooted = update(first, "I(Ozone^0.25) ~ .")
best = step(rooted, scope="~ . + I(Wind^2) + I(Temp^2) + factor(Month)", trace=0)
print(best.anova)

# Check again, and test each term after the others.
print(shapiro_test(resid(best)))
print(bptest(best))
print(Anova(best))

# Report standard errors that do not rely on a constant variance.
report = tidy(coeftest(best, vcov=vcovHC(best)), conf_int=True)
print(kable(report, digits=4))
