glm.nb <- MASS::glm.nb
stepAIC <- MASS::stepAIC

## tests-of-terms
g <- glm(mpg ~ wt + factor(am), Gamma, mtcars)
anova(g, test = "Cp")
anova(g, test = "Rao")
anova(g, test = "Chisq")
anova(g, dispersion = 2)
anova(glm(carb ~ wt + factor(am), poisson, mtcars), test = "F")

## several-fits
g <- glm(mpg ~ wt + factor(am), Gamma, mtcars)
small <- update(g, . ~ wt)
anova(small, g)
anova(g, small, test = "Rao")
anova(small, g, test = "Cp")
anova(small, glm(mpg ~ poly(wt, 2), Gamma, mtcars), test = "Rao")

## single-terms
g <- glm(mpg ~ wt + factor(am), Gamma, mtcars)
drop1(g, test = "Chisq")
drop1(g, test = "Rao")
drop1(g, scale = 0.02, test = "Chisq")
add1(g, ~ . + hp + wt:factor(am), test = "F")
add1(g, ~ . + hp, test = "Rao")
extractAIC(g, k = 3)
drop1(glm(mpg ~ wt + factor(am), data = mtcars), test = "LRT")
drop1(glm(carb ~ wt + factor(am), poisson, mtcars), k = 3, test = "Rao")

## car-tables
g <- glm(mpg ~ wt + factor(am), Gamma, mtcars)
Anova(g)
Anova(g, test.statistic = "F")
Anova(g, test.statistic = "F", error.estimate = "deviance")
Anova(g, test.statistic = "F", error.estimate = "dispersion")
m <- glm(carb ~ wt + factor(am), poisson, mtcars)
Anova(m, type = 3)
Anova(m, type = 3, test.statistic = "F")
Anova(m, type = 3, test.statistic = "Wald")
Anova(m, test.statistic = "F", error.estimate = "dispersion")
Anova(glm(carb ~ wt + I(2 * wt) + hp, poisson, mtcars))
Anova(glm(breaks ~ C(wool, contr.sum) * C(tension, contr.sum), poisson, warpbreaks), type = 3)

## stepping
g <- step(glm(mpg ~ wt + factor(am), Gamma, mtcars), ~ . + hp, test = "F")
g$anova
m <- stepAIC(glm(carb ~ wt + hp, poisson, mtcars), test = "Chisq")
m$anova
m <- stepAIC(glm(low ~ 1, binomial, birthwt), ~ lwt + smoke + ht, direction = "forward", k = 3)
m$anova

## stepping-linear-models
m <- step(lm(mpg ~ wt + factor(am), mtcars), ~ . + hp, test = "F")
m <- step(lm(mpg ~ wt + qsec + drat, mtcars), test = "Chisq")
m <- stepAIC(lm(mpg ~ wt + qsec + drat, mtcars), test = "F")
m$anova
m <- stepAIC(lm(mpg ~ wt + qsec + drat, mtcars), scale = 6)
m$anova

## linear-comparisons
small <- lm(mpg ~ wt, mtcars)
large <- lm(mpg ~ wt + hp, mtcars)
anova(small, large, test = "Cp")
anova(small, large, scale = 4)
anova(small, large, scale = 4, test = "Chisq")

## influence-lists
lm.influence(lm(mpg ~ wt, head(mtcars)))
g <- glm(Ozone ~ Wind, Gamma, head(airquality, 7), na.action = na.exclude)
lm.influence(g)
cooks.distance(g)
dffits(g)
rstudent(g)
covratio(g)
weights(g)
m <- glm(carb ~ wt, poisson, head(mtcars))
influence.measures(m)
dfbetas(m)

## partial-residuals
residuals(lm(mpg ~ wt + hp, head(mtcars)), "partial")
residuals(glm(mpg ~ wt + hp, Gamma, head(mtcars)), "partial")

## predicted-errors
g <- glm(mpg ~ wt, Gamma, head(mtcars))
predict(g, se.fit = TRUE)
predict(g, head(mtcars, 1), se.fit = TRUE)
predict(g, head(mtcars, 1), se.fit = TRUE, type = "response")
predict(g, data.frame(wt = 3), se.fit = TRUE, type = "response")
predict(g, head(mtcars, 2), se.fit = TRUE, type = "terms")
predict(glm(carb ~ wt, poisson, head(mtcars)), se.fit = TRUE, dispersion = 4, type = "response")

## further-fields
g <- glm(mpg ~ wt, Gamma, head(mtcars))
g$weights
g$y
sigma(g)
summary(g, correlation = TRUE)
summary(g)$cov.scaled
summary(g)$deviance.resid
summary(g)$aic
vcov(summary(g, dispersion = 2))
logLik(glm(mpg ~ wt, quasipoisson, mtcars))
head(as.data.frame(augment(glm(dist ~ speed, Gamma, cars), se_fit = TRUE, type.predict = "response", type.residuals = "pearson")))

## calls-and-controls
glm(Ozone ~ Wind, quasipoisson, airquality, control = list(maxit = 50), start = c(3, 0), weights = Day, subset = Day > 1, offset = Day/30)
glm(am ~ wt, binomial, mtcars, control = glm.control(epsilon = 0.01))
m <- glm(carb ~ wt, poisson, mtcars, trace = TRUE)
update(m, family = quasipoisson, trace = FALSE)

## without-coefficients
glm(carb ~ 0, poisson, mtcars)
summary(glm(carb ~ 0 + offset(log(wt)), poisson, mtcars))

## null-model-with-an-offset
summary(glm(am ~ hp + offset(-wt), binomial, mtcars))
anova(glm(mpg ~ hp + offset(-log(wt)), Gamma("log"), mtcars))

## weighted-counts
summary(glm(cbind(carb, gear) ~ wt, binomial, mtcars, weights = cyl))
glm(am ~ wt, binomial, mtcars, weights = qsec/7)
glm(mpg ~ wt, poisson, mtcars)

## negative-binomial-tables
small <- glm.nb(breaks ~ wool, data = warpbreaks)
large <- update(small, . ~ . + tension)
anova(large)
drop1(large, test = "Chisq")
round(logLik(large), 3)
family(large)
m <- step(small, ~ wool + tension)
m <- stepAIC(small, ~ wool * tension)

## simulated-responses
simulate(glm(cbind(carb, gear) ~ wt, binomial, head(mtcars, 3)), 2, 1)
head(simulate(glm(supp ~ len, binomial, ToothGrowth), 2, 1))
simulate(glm(carb ~ wt, poisson, head(mtcars, 4)), 2, 1)
simulate(glm(mpg ~ wt, gaussian, head(mtcars, 4), weights = cyl), 2, 1)
