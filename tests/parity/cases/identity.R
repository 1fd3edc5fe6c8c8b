## knots-on-the-boundary
round(coef(lm(dist ~ bs(speed, knots = c(10, 25)), data = cars)), 6)
anova(lm(dist ~ bs(speed, knots = c(4, 15), degree = 2), data = cars))
anova(lm(dist ~ ns(speed, knots = c(4, 15)), data = cars))
## a-scale-is-a-factor
d <- data.frame(y = c(3.1, 4.8, 4.2, 7.9, 6.5, 9.4, 8.8, 13.0), g = c("0", "1", "2", "3+", "0", "1", "2", "3+"))
coef(lm(y ~ g, data = d))
## shortened-names-in-the-call
lm(mpg ~ wt, dat = mtcars, weights = hp)
## a-changed-variable
k <- 1
m <- lm(dist ~ poly(speed, k), data = cars)
k <- 3
coef(update(m))
## constants-that-print-alike
d <- data.frame(x = c(0.1, 0.2, 0.3, 0.3, 0.4, 0.5), y = c(1, 2, 3, 4, 9, 10))
coef(lm(y ~ I(x >= 0.3), data = d))
coef(lm(y ~ I(x >= 0.30000000000000004), data = d))
