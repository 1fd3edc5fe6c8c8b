dose.p <- MASS::dose.p
## ~nls-weighted-parts
m <- nls(rate ~ Vm * conc/(K + conc), Puromycin, list(Vm = 200, K = 0.05), weights = 1/conc)
m
summary(m, correlation = TRUE)
logLik(m)
sigma(m)
summary(m)$cov.unscaled
head(summary(m)$residuals)
head(resid(m, "pearson"))
confint(m, "K", level = 0.9)
sandwich(m)
vcovCL(m, Puromycin$state)
coeftest(m)
linearHypothesis(m, "K = 0.05")
## ~nls-by-row
m <- nls(demand ~ A * (1 - exp(-k * Time)), data = BOD, start = list(A = 20, k = 0.5))
fitted(m)
resid(m)
predict(m)
formula(m)
## ~nls-port
m <- nls(rate ~ Vm * conc/(K + conc), Puromycin, list(Vm = 150, K = 0.05), algorithm = "port", upper = c(180, 1))
m
summary(m)
confint(m, "K")
## ~nls-plinear
summary(nls(rate ~ conc/(K + conc), Puromycin, list(K = 0.05), algorithm = "plinear"))
nls(rate ~ cbind(1, b = conc/(K + conc)), Puromycin, list(K = 0.05), algorithm = "plinear")
## ~nls-one-sided
nls(~ rate - Vm * conc/(K + conc), Puromycin, list(Vm = 200, K = 0.05))
## ~nls-missing
m <- nls(Ozone ~ a * exp(b * Temp), airquality, list(a = 1, b = 0.05), na.action = na.exclude)
summary(m)
head(fitted(m))
## ~nls-no-frame
x <- cars$speed
y <- cars$dist
power <- 2
nls(y ~ b[1] + b[2] * x^power, start = list(b = c(1, 1)))
## ~nls-subset-first
coef(nls(dist/max(dist) ~ a * exp(b * (speed - min(speed))), cars, list(a = 0.1, b = 0.1), subset = speed > 10 & dist < 100))
## ~nls-pieces
coef(nls(mpg ~ a + b * pmin(wt - knot, 0), mtcars, list(a = 15, b = -8, knot = 3.5)))
coef(nls(mpg ~ ifelse(disp < knot, top + b * (disp - knot)^2, top), mtcars, list(top = 15, b = 0.0005, knot = 300)))
coef(nls(rate ~ (Vm + gain * (state == "treated")) * conc/(K + conc), Puromycin, list(Vm = 150, gain = 0, K = 0.05)))
coef(nls(rate ~ (Vm + c(0, gain)[state]) * conc/(K + conc), Puromycin, list(Vm = 150, gain = -10, K = 0.05)))
coef(nls(demand ~ top * pgamma(Time, shape), BOD, list(top = 20, shape = 2)))
## ~nls-zero-dose
summary(nls(demand ~ A + (20 - A)/(1 + (half/(Time - 1))^hill), BOD, list(A = 8, half = 2, hill = 2)))
## ~nls-sequence
a <- nls(density ~ SSlogis(log(conc), Asym, xmid, scal), DNase)
b <- nls(density ~ SSfpl(log(conc), A, Asym, xmid, scal), DNase)
z <- nls(density ~ A + (Asym - A)/(1 + exp((xmid - log(conc))/scal)) + shift_of_the_third_run * (Run == "3"), DNase, list(A = 0, Asym = 3, xmid = 0, scal = 1, shift_of_the_third_run = 0))
z
summary(z)
anova(z, a, b)
lrtest(a, b)
AIC(a, b)
coef(update(a, subset = Run == "2"))
coef(nls(density ~ Asym/(1 + exp((xmid - log(conc))/scal)), DNase, start = coef(a)))
## ~other-self-starts
coef(nls(circumference ~ SSasymp(age, Asym, R0, lrc), Orange, subset = age > 400))
coef(nls(demand ~ SSasympOff(Time, Asym, lrc, c0), BOD))
coef(nls(density ~ SSweibull(conc, Asym, Drop, lrc, pwr), DNase))
SSlogis(c(1, 2, 3), 2, 1, 1)
## delta-method-forms
m <- lm(mpg ~ wt * hp, mtcars)
deltaMethod(m, "-wt/`wt:hp`")
deltaMethod(m, "wt/(Intercept)", rhs = 1, level = 0.9)
deltaMethod(m, "-b1/b3", parameterNames = c("b0", "b1", "b2", "b3"), rhs = 100)
deltaMethod(m, "exp(hp * unit)", constants = list(unit = 10), func = "ratio", vcov. = vcovHC)
deltaMethod(coef(m), "wt^2", vcov. = vcov(m))
deltaMethod(m, "hp * 1e-06", rhs = 0)
deltaMethod(lm(dist ~ speed, cars), "sqrt(speed)")
## effective-doses
m <- glm(cbind(Menarche, Total - Menarche) ~ log(Age), family = binomial("probit"), data = menarche)
dose.p(m, p = c(0.25, 0.5, 0.975))
dose.p(glm(am ~ hp + wt, binomial, mtcars), cf = c(1, 3))
## loess-summary
m <- loess(dist ~ speed, cars)
summary(m)
predict(m, data.frame(speed = c(3, 10, NA, 12)), se = TRUE)
predict(m, c(10, 12))
head(predict(m))
head(resid(m))
m$enp
anova(loess(dist ~ speed, cars, span = 0.5, degree = 1), m)
loess(dist ~ speed, cars, enp.target = 5)
## loess-weights
m <- loess(dist ~ speed, cars, weights = 1/speed, family = "symmetric")
m
predict(m, data.frame(speed = c(4, 10, 25)), se = TRUE)
## loess-surface
m <- loess(Ozone ~ Wind + Temp, airquality, family = "sym", parametric = "Temp", drop.square = "Temp", surface = "direct")
summary(m)
predict(m, data.frame(Wind = c(10, 30), Temp = c(70, 100)), se = TRUE)
m <- loess(log(mpg) ~ wt * hp, mtcars, span = 0.9, normalize = FALSE, control = loess.control(statistics = "exact"))
m
predict(m, data.frame(wt = c(2, 3), hp = c(100, 150)), se = TRUE)
