"""Five identities of simple regression, shown on mtcars."""

from rlike import *
from rlike.datasets import mtcars


def compare(claim, left, right):
    print(f"{claim}: {left:.4f} = {right:.4f}")


x, y = mtcars["wt"], mtcars["mpg"]
model = lm("mpg ~ wt", data=mtcars)
sums, result = anova(model), summary(model)
print(result)
print(sums, end="\n\n")

# The variation in y splits into what the line explains and what it leaves.
ssy = ((y - y.mean()) ** 2).sum()
ssr, sse = sums["Sum Sq"]
compare("SSY = SSR + SSE", ssy, ssr + sse)

# The explained share, SSR / SSY, is the square of the correlation.
r = cor(x, y)
compare("R-squared = r squared", result.r_squared, r**2)

# With one predictor, the F test of the model and the t test of the slope are one test.
compare("F = t squared", sums.loc["wt", "F value"], coef(result).loc["wt", "t value"] ** 2)

# The slope is the correlation, changed from standard units back to those of the data.
compare("slope = r * sy / sx", coef(model)["wt"], r * sd(y) / sd(x))

# A two-group ANOVA is a regression on a 0/1 variable, whose slope is the difference in means.
groups = lm("mpg ~ factor(am)", data=mtcars)
print(f"\n{anova(groups)}\n")
means = tapply(y, mtcars["am"], mean)
compare("slope = difference in means", coef(groups)["factor(am)1"], means[1] - means[0])
t = t_test("mpg ~ am", data=mtcars, var_equal=True).statistic["t"]
compare("F = the two-sample t squared", anova(groups).loc["factor(am)", "F value"], t**2)
