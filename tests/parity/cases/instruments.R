suppressMessages(library(ivreg))
## ~weighted
m <- ivreg(mpg ~ wt + hp + qsec | disp + cyl + drat + qsec, data = mtcars, weights = carb)
m
summary(m, diagnostics = FALSE)
summary(m)$diagnostics
summary(m, vcov = sandwich)
## ~weighted-errors
m <- ivreg(mpg ~ wt + hp + qsec | disp + cyl + drat + qsec, data = mtcars, weights = carb)
summary(m)$waldtest
head(hatvalues(m))
vcovHC(m)
vcovCL(m, cluster = ~gear)
vcovCL(m, cluster = ~gear, type = "HC1")
NeweyWest(m)
## tests
m <- ivreg(mpg ~ wt + hp + qsec | disp + cyl + drat + qsec, data = mtcars)
anova(m, update(m, . ~ . - qsec | . - qsec))
Anova(m)
linearHypothesis(m, "wt = 0")
waldtest(m, "qsec")
vif(m)
## ~parts
m <- ivreg(mpg ~ wt + hp + qsec | disp + cyl + drat + qsec, data = mtcars)
predict(m, head(mtcars, 2), interval = "prediction")
head(resid(m, type = "stage1"))
coef(m, component = "stage1")
sigma(m)
update(m, . ~ . | . + gear)
## just-identified
summary(ivreg(mpg ~ wt | disp, data = mtcars))
summary(ivreg(mpg ~ wt | disp, data = head(mtcars)))
summary(ivreg(mpg ~ wt, data = mtcars))
## dot-and-gaps
summary(ivreg(Ozone ~ factor(Month) + Wind | . - Wind + Temp + Solar.R, data = airquality))
## aliased
summary(ivreg(mpg ~ wt + I(2 * wt) + hp | wt + disp + qsec, data = mtcars))
## three-parts
ivreg(mpg ~ qsec + factor(am):drat | wt + wt:qsec | disp + cyl + gear, data = mtcars)
ivreg(mpg ~ 0 + qsec | wt | disp + cyl + gear, data = mtcars)
summary(ivreg(mpg ~ 1 | wt | disp + factor(cyl), data = mtcars))
update(ivreg(mpg ~ qsec | wt | disp + cyl + gear, data = mtcars), . ~ . + hp)
## no-stars
summary(ivreg(qsec ~ drat | carb + am, data = mtcars))
summary(ivreg(Day ~ Wind | Solar.R, data = airquality))
