## ~two-within
d <- OBrienKaiser
m <- lm(cbind(pre.1, pre.2, pre.3, post.1, post.2, post.3) ~ treatment, d)
within <- data.frame(phase = factor(c(1, 1, 1, 2, 2, 2)), hour = ordered(c(1, 2, 3, 1, 2, 3)))
a <- Anova(m, idata = within, idesign = ~phase * hour, type = 3)
a
summary(a, multivariate = FALSE)
mauchly.test(m, M = ~phase + hour, X = ~phase, idata = within)
## two-between
m <- lm(cbind(Sepal.Length, Sepal.Width, Petal.Length) ~ Species * Petal.Width, iris)
a <- Anova(m, idata = data.frame(part = factor(c("a", "b", "c"))), idesign = ~part, test.statistic = "Wilks")
a
summary(a, multivariate = FALSE)
## whole-summary
m <- lm(cbind(mpg, qsec, drat) ~ factor(am), mtcars)
summary(Anova(m, idata = data.frame(h = factor(c(1, 2, 3))), idesign = ~h))
summary(Anova(m))
## one-corrected-row
m <- lm(cbind(wt, qsec, drat) ~ 1, mtcars)
summary(Anova(m, idata = data.frame(h = factor(c(1, 2, 3))), idesign = ~h, type = 3), multivariate = FALSE)
## two-levels
m <- lm(cbind(wt, drat) ~ factor(cyl), mtcars)
summary(Anova(m, idata = data.frame(h = factor(c(1, 2))), idesign = ~h), multivariate = FALSE)
## mauchly
m <- lm(cbind(y1, y2, y3, y4) ~ x1, anscombe)
mauchly.test(m)
mauchly.test(m, T = rbind(c(1, -1, 0, 0), c(0, 1, -1, 0)))
mauchly.test(m, X = ~index)
## ~mauchly-of-three-contrasts
mauchly.test(lm(cbind(y1, y2, y3, y4) ~ x1, anscombe), X = ~1)
