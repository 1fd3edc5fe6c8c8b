## chi-squared-fields
k <- chisq.test(mtcars$cyl, mtcars$am)
k$observed
k$residuals
k$stdres
k <- chisq.test(table(mtcars$cyl))
k
k$expected
k$residuals
chisq.test(c(3, 4, 9), p = c(1, 1, 2), rescale.p = TRUE)$stdres
k <- chisq.test(rbind(c(12, 5), c(7, 9)), correct = FALSE)
k
k$expected
chisq.test(rbind(c(2, 4), c(3, 6)))
chisq.test(airquality$Ozone, airquality$Month)
## symmetry
mcnemar.test(rbind(c(20, 4, 3), c(9, 16, 2), c(1, 8, 30)))
mcnemar.test(mtcars$am, mtcars$vs, correct = FALSE)
mcnemar.test(rbind(c(2, 4), c(4, 6)))
## fisher
fisher.test(mtcars$cyl, mtcars$carb)$p.value
fisher.test(mtcars$gear, mtcars$carb)
fisher.test(birthwt$race, birthwt$ftv)$p.value
fisher.test(infert$education, infert$induced)$p.value
fisher.test(rbind(c(40, 1, 0), c(2, 35, 1), c(0, 3, 50)))$p.value
fisher.test(rbind(c(3, 1), c(1, 5)), alternative = "greater")$p.value
fisher.test(rbind(c(3000, 1100), c(1000, 5000)))$p.value
fisher.test(rbind(c(0, 4), c(5, 1)), conf.int = FALSE)
## proportions
binom.test(c(3, 9), p = 0.6, alternative = "less", conf.level = 0.9)
binom.test(9, 9)
binom.test(table(mtcars$am), p = 0.3)
binom.test(501234, 1000001)$p.value
prop.test(c(3, 4, 9), c(10, 12, 14))
prop.test(c(3, 4), c(10, 12), p = c(0.2, 0.4))
prop.test(table(birthwt$smoke, birthwt$low), alternative = "greater", correct = FALSE)
prop.test(0, 12, p = 0.1)
prop.test(5, 10)
## wilcoxon
x <- c(1.1, 2.5, 3.7, -0.4, 5.2, 6.9)
y <- c(0.3, 2.2, 1.5, -1, 0.8, 7.8)
wilcox.test(x, conf.int = TRUE)
wilcox.test(x, y, paired = TRUE, conf.int = TRUE)
wilcox.test(x, y, "greater", mu = 0.25, conf.int = TRUE, conf.level = 0.8)
wilcox.test(c(1.1, 2.5, 3.7, -0.4), conf.int = TRUE)
z <- c(1, 2, Inf, 7)
wilcox.test(z, c(0, 3, NA))
wilcox.test(Pair(Ozone, Temp) ~ 1, data = airquality, correct = FALSE)
wilcox.test(Ozone ~ Month, airquality, subset = Month %in% c(5, 8))
wilcox.test(c(0.4, 0.3, 0.2), c(0.3, 0.2, 0.1), paired = TRUE, digits.rank = 7)
wilcox.test(head(sleepstudy$Reaction, 70), tail(sleepstudy$Reaction, 60), exact = TRUE)$p.value
## several-groups
kruskal.test(airquality$Ozone, airquality$Month)
kruskal.test(list(c(2.9, 3, 2.5), c(3.8, 2.7, 4, 3), c(2.8, NA, 2)))
fligner.test(Ozone ~ Month, data = airquality)
bartlett.test(breaks ~ interaction(wool, tension), warpbreaks)
oneway.test(breaks ~ wool * tension, warpbreaks, var.equal = TRUE)
oneway.test(Ozone ~ Month, airquality, subset = Day > 3)
friedman.test(rbind(c(1, 2, 2), c(3, NA, 1), c(2, 5, 4), c(1, 1, 3)))
friedman.test(Penicillin$diameter, Penicillin$sample, Penicillin$plate)
var.test(cars$dist, cars$speed, ratio = 20, alternative = "greater")
var.test(lm(mpg ~ wt, mtcars), lm(mpg ~ hp + qsec, mtcars))
## kolmogorov-smirnov
ks.test(len ~ supp, data = ToothGrowth)
ks.test(cars$dist, cars$speed, alternative = "less")
ks.test(quakes$mag, round(quakes$lat + 25, 2), alternative = "greater")
ks.test(faithful$eruptions, pgamma, shape = 8, rate = 2.3)
ks.test(longley$GNP, "pnorm", 380, 100, alternative = "greater")
## power
power.t.test(n = c(10, 20), delta = -1, type = "one.sample")
power.t.test(n = 12, delta = 2, sd = 3, type = "paired", alternative = "one.sided")
power.t.test(n = 500, delta = 1.2, strict = TRUE)$power
round(power.t.test(delta = 1, power = 0.9)$n, 3)
round(power.t.test(n = 10, power = 0.8)$delta, 3)
## tidy-tests
head(as.data.frame(tidy(var.test(len ~ supp, ToothGrowth))))
head(as.data.frame(tidy(oneway.test(len ~ dose, ToothGrowth))))
head(as.data.frame(tidy(prop.test(c(15, 25), c(50, 55)))))
head(as.data.frame(glance(binom.test(14, 40))))
head(as.data.frame(tidy(fisher.test(mtcars$cyl, mtcars$am))))
head(as.data.frame(tidy(chisq.test(mtcars$cyl, mtcars$am))))
head(as.data.frame(tidy(wilcox.test(len ~ supp, ToothGrowth))))
head(as.data.frame(tidy(power.t.test(n = c(10, 20), delta = 1))))
