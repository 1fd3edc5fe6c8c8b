suppressMessages(library(MASS))
## strata-of-2-by-2
t <- xtabs(~ low + smoke + race, data = birthwt)
mantelhaen.test(t)
mantelhaen.test(t, correct = FALSE, alternative = "greater", conf.level = 0.9)
mantelhaen.test(birthwt$ht, birthwt$smoke, birthwt$race, alternative = "less")
mantelhaen.test(mtcars$am, mtcars$gear > 3, mtcars$vs)
mantelhaen.test(t, exact = TRUE)$p.value
mantelhaen.test(t, exact = TRUE, alternative = "less")$statistic
round(mantelhaen.test(t, exact = TRUE)$estimate, 3)
## larger-strata
mantelhaen.test(mtcars$cyl, mtcars$gear, mtcars$vs)
mantelhaen.test(xtabs(Freq ~ Sat + Type + Infl, data = housing))
## poisson-rates
poisson.test(137, 24.19893)
poisson.test(10, T = 2, r = 7, conf.level = 0.9)
poisson.test(0, 2, r = 1.5, alternative = "less")
poisson.test(3, r = 0)
poisson.test(c(3, 0), r = 2)
poisson.test(c(0, 0))
poisson.test(c(11, 23), c(800, 3011), alternative = "greater")
## trends
prop.trend.test(c(83, 90, 129, 70), c(86, 93, 136, 82))
prop.trend.test(c(0, 9, 12), c(86, 93, 136), c(0.5, 1 / 3, 10))
## portmanteau
Box.test(cars$dist)
Box.test(airquality$Ozone, 5, "Ljung", fitdf = 2)
## power-of-proportions
power.prop.test(n = 50, p1 = 0.5, p2 = 0.75)
power.prop.test(n = c(10, 60), p1 = 1, p2 = 0.75, alternative = "one")
power.prop.test(n = 20, p1 = 0.5, p2 = 0.55, strict = TRUE)$power
round(power.prop.test(n = 50, p1 = 0.5, power = 0.9)$p2, 3)
## edges-of-counts
dnbinom(c(0, 1, 5), size = 1.5, mu = 4)
dnbinom(0:2, 0, 0.5)
pnbinom(c(-1, 0, 40), 3, 0.2, lower.tail = FALSE, log.p = TRUE)
qnbinom(c(0, 0.5, 1), 0.1, mu = 50)
dgeom(c(0, 10), 0.5)
qgeom(c(0, 0.75, 1), 0.5)
dhyper(0:5, 5, 2, 4)
phyper(0:5, 5, 2, 4, lower.tail = FALSE)
qhyper(c(0, 0.5, 1), 5, 2, 4)
dweibull(0, c(0.5, 1, 2), 2)
pweibull(1e-20, 3, log.p = TRUE)
qweibull(-5000, 2, lower.tail = FALSE, log.p = TRUE)
## sigma-is-known-above-25000-df
round(ptukey(3.5, 5, c(25000, 25001, Inf)), 5)
## draws
set.seed(7)
rweibull(4, c(0.5, 3), 2)
rhyper(12, c(10, 7, 30, 0), c(7, 10, 50, 5), c(8, 12, 25, 3))
mvrnorm(3, c(1, 2, 3), rbind(c(10, 3, 1), c(3, 2, 0.5), c(1, 0.5, 4)))
mvrnorm(4, c(a = 1, b = 2), rbind(c(1, -0.5), c(-0.5, 1)), empirical = TRUE)
mvrnorm(mu = c(a = 0, b = 5), Sigma = rbind(c(1, 0), c(0, 1)))
mvrnorm(2, c(0, 0), cor(data.frame(wt = mtcars$wt, hp = mtcars$hp)))
runif(1)
