## missing-values
d <- data.frame(x = c(1.5, 2, 1234.5678, NA), f = factor(c("a", "b", "a", NA)), l = c(NA, TRUE, TRUE, NA))
summary(d)
summary(d$x)
summary(c(0.001234, NA, 1e-9))
summary(factor(c(1, 2, 3, 4, 5, 6, 7, 8, 9, 9, NA)), maxsum = 5)
## many-levels
d <- data.frame(f = factor(c(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, NA, 3)), a_very_long_column_name = 1:12)
summary(d)
tail(d, -9)
head(d, 0)
head(d$f, 3)
levels(iris$Species)
factor(c("b", NA, "A"))
ordered(1:40)
## max-print
m <- lm(price ~ carat, data = diamonds)
options(max.print = 20)
resid(m)
predict(m, interval = "confidence")
head(diamonds, 100)
options(max.print = 99999)
## wide-characters
d <- data.frame(y = c(1.31, 2.93, 2.71, 4.47, 6.19, 5.83, 8.11, 7.57, 9.97), g = c("東京", "大阪", "Öl", "東京", "大阪", "Öl", "東京", "大阪", "Öl"))
m <- lm(y ~ factor(g, levels = c("Öl", "東京", "大阪")), data = d)
m
anova(m)
head(d, 3)
## collation
d <- data.frame(y = c(3.1, 4.8, 4.2, 7.9, 6.5, 9.4, 8.8, 13.0, 12.1, 15.7, 14.2, 19.6, 1.3, 2.2, 5.7, 9.1), g = c("_a", "-b", "10", "9", "a b", "ab", "Ab", "äb", "a_b", "a.b", "<5", ">5", "Zoo", "ø", "ß", "$"))
coef(lm(y ~ factor(g), data = d))
## quantile-types
quantile(mtcars$hp, c(0.1, 1/3, 0.5, 0.999), type = 1)
quantile(mtcars$hp, c(0.1, 0.25, 0.5), type = 2)
quantile(mtcars$hp, c(0.1, 0.25, 0.5), type = 6)
quantile(airquality$Ozone, c(0.1, 0.9), na.rm = TRUE, names = FALSE)
## covariances
cov(cars, method = "kendall")
cov(airquality, use = "pairwise")
cov.wt(cars, cor = TRUE)
cov.wt(cars, wt = cars$speed, method = "ML", center = FALSE)$cov
var(trees)
cor(cars$speed, cars)
cor(airquality, method = "kendall", use = "complete.obs")
cor(airquality, method = "spearman", use = "pairwise")
## responses-compared
m <- lm(cbind(mpg, hp) ~ wt + factor(cyl), data = mtcars)
anova(m)
anova(m, update(m, . ~ wt))
confint(m)
vcov(m)
sigma(m)
deviance(m)
lm(cbind(log(mpg), hp) ~ wt, data = mtcars)
summary(lm(cbind(log(mpg), log(hp)) ~ wt, data = mtcars))
## contrast-matrices
lm(weight ~ group, data = PlantGrowth, contrasts = list(group = contr.treatment(3, base = 2)))
lm(weight ~ group, data = PlantGrowth, contrasts = list(group = contr.sum))
lm(weight ~ C(group, c(-1, 1, 0)), data = PlantGrowth)
lm(weight ~ C(group, base = 3), data = PlantGrowth)
coef(lm(mpg ~ ordered(carb), data = mtcars))
## more-functions
lm(mpg ~ cut(wt, quantile(wt), include.lowest = TRUE) + I(hp %/% 50) + sinh(drat) + ceiling(qsec), data = mtcars)
lm(mpg ~ ns(wt, knots = seq(2, 4, by = 1), Boundary.knots = c(1.8, 5)) + bs(hp, df = 6, intercept = TRUE) - 1, data = mtcars)
lm(mpg ~ ns(carb, 4) + I(factor(am):factor(vs)), data = mtcars)
lm(mtcars[, 1] ~ mtcars[["wt"]] + poly(mtcars$hp, 2)[, 2])
first <- lm(mpg ~ wt, data = mtcars)
lm(resid(first)^2 ~ fitted(first) + I(first$fitted.values^2))
lm(mpg ~ wt, data = mtcars, subset = 3:20)
## term-predictions
m <- lm(mpg ~ wt * factor(am) + poly(hp, 2), data = mtcars, weights = carb)
p <- predict(m, head(mtcars, 2), type = "terms", se.fit = TRUE)
p$fit
p$se.fit
predict(m, head(mtcars, 2), interval = "prediction", weights = ~ carb)
head(predict(m, interval = "prediction"))
predict(m, head(mtcars, 2), interval = "confidence", se.fit = TRUE)
## known-variance
m <- lm(mpg ~ wt + hp + qsec, data = mtcars)
drop1(m, scale = 6, test = "Chisq")
drop1(m, ~ hp, k = 4)
add1(m, c("drat", "wt:hp"))
step(m, scale = 6)
extractAIC(m, scale = 6)
logLik(m, REML = TRUE)
head(rstandard(m, type = "predictive"))
## aov-layouts
aov(yield ~ block + N * P * K, data = npk)
aov(weight ~ group, data = PlantGrowth, contrasts = list(group = "contr.helmert"))
aov(Ozone ~ Wind + factor(Month), data = airquality, weights = Temp, subset = Day > 2)
aov(weight ~ 1, data = PlantGrowth)
TukeyHSD(aov(weight ~ group, data = PlantGrowth), ordered = TRUE)
TukeyHSD(aov(price ~ cut, data = diamonds))
## tidy-frames
a <- aov(breaks ~ wool + tension, data = warpbreaks)
head(as.data.frame(tidy(a)))
head(as.data.frame(glance(a)))
head(as.data.frame(tidy(TukeyHSD(a))))
head(as.data.frame(tidy(Anova(a))))
m <- lm(dist ~ speed, data = cars)
head(as.data.frame(tidy(anova(lm(dist ~ 1, data = cars), m))))
head(as.data.frame(tidy(drop1(m, test = "F"))))
head(as.data.frame(tidy(coeftest(m, vcov = vcovHC(m)), conf.int = TRUE)))
head(as.data.frame(tidy(bptest(m))))
head(as.data.frame(tidy(shapiro.test(cars$dist))))
head(as.data.frame(augment(m, newdata = head(cars, 2), interval = "prediction", se_fit = TRUE)))
head(as.data.frame(glance(lm(dist ~ 1, data = cars))))
## test-fields
r <- t.test(len ~ supp, data = ToothGrowth, subset = dose > 0.5)
r$statistic
r$conf.int
r$estimate
t.test(mpg ~ 1, data = mtcars, mu = 20)
bartlett.test(InsectSprays$count, InsectSprays$spray)
cor.test(mtcars$mpg, mtcars$hp, method = "kendall", exact = FALSE, continuity = TRUE)
cor.test(mtcars$mpg, mtcars$hp, method = "spearman", exact = FALSE, continuity = TRUE)
dwtest(Employed ~ Year, data = longley)
m <- lm(waiting ~ 1, data = head(faithful, 60))
dwtest(m, alternative = "less")
bptest(dist ~ speed, data = cars)
## whole-model-matrix
model.matrix(lm(mpg ~ wt, data = head(mtcars, 3)))
model.matrix(~ factor(cyl) + I(wt > 3), data = head(mtcars, 5))
head(model.frame(lm(mpg ~ poly(wt, 2) + log(hp) + factor(am), data = mtcars, weights = carb)), 2)
## errors-of-predictions
few <- head(cars, 4)
m <- lm(dist ~ speed, data = few)
predict(m, se.fit = TRUE)
predict(m, data.frame(speed = 3), se.fit = TRUE)
predict(m, interval = "confidence", se.fit = TRUE)$se.fit
predict(m, type = "terms")
predict(m, data.frame(speed = 3), type = "terms", interval = "confidence")
predict(lm(dist ~ speed, data = few, weights = 1/speed), se.fit = TRUE)$se.fit
predict(lm(Ozone ~ Wind, data = head(airquality), na.action = na.exclude), se.fit = TRUE)$se.fit
## fields
m <- lm(mpg ~ wt + I(2 * wt) + factor(am), data = head(mtcars, 8), weights = hp)
m$call
m$assign
m$weights
m$coef
summary(m)$df
summary(m)$aliased
summary(m)$cov.unscaled
summary(m)$residuals
summary(m, correlation = TRUE)
summary(resid(m))
exp(confint(m, 2))
round(coef(summary(m)), 3)
round(anova(m), 1)
vcov(m, complete = FALSE)
anova(m, lm(mpg ~ 1, data = head(mtcars, 8), weights = hp), test = NULL)
## no-degrees-of-freedom
m <- aov(mpg ~ wt + hp, data = head(mtcars, 3))
m
summary(m)
anova(m)
confint(m)
rstandard(m)
## long-names
d <- data.frame(a_really_long_name_for_the_response_variable = cars$dist, an_even_longer_name_for_the_predictor_variable = cars$speed)
m <- lm(log(a_really_long_name_for_the_response_variable) + sqrt(a_really_long_name_for_the_response_variable) ~ an_even_longer_name_for_the_predictor_variable + I(an_even_longer_name_for_the_predictor_variable^2), data = d)
anova(m)
Anova(m)
drop1(m)
TukeyHSD(aov(a_really_long_name_for_the_response_variable ~ cut(an_even_longer_name_for_the_predictor_variable, 2), data = d))
influence.measures(lm(a_really_long_name_for_the_response_variable ~ an_even_longer_name_for_the_predictor_variable, data = head(d, 5)))
## small-summaries
summary(c(1, 2, NA))
summary(c(100000, 200000))
summary(as.factor(c(2, 10, NA)))
summary(data.frame(x = c(-1.5, 0, 1e6), s = c("a", NA, "b")))
quantile(c(1.5, 2.5), 0.5)
var(cars$speed, cars$dist)
tail(resid(lm(dist ~ speed, cars)), -47)
head(c(1.5, 2, NA))
head(c("a", NA, "ccc"))
cor(mtcars$mpg, mtcars$am > 0)
## condition-with-missing-values
m <- lm(Wind ~ Temp, data = airquality, subset = Ozone > 30)
summary(m)
head(resid(m))
