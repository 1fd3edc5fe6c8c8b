suppressMessages(library(lme4))
## hypotheses-spelled
m <- lm(mpg ~ wt + hp + qsec + factor(cyl), data = mtcars)
linearHypothesis(m, c("-wt + 2*hp - 3.5*qsec = 0.00001", "(Intercept) = 34.5", "-2 wt - factor(cyl)6 + 3 = -qsec"))
linearHypothesis(m, rbind(c(0, 0.25, -1, 1, 0, 0), c(-1, 1, 1, 1, 1, 1)), rhs = c(0.5, -40))
linearHypothesis(m, c("wt", "hp"), rhs = c(-3, 0), test = "Chisq")
linearHypothesis(m, matchCoefs(m, "cyl"), vcov = vcovHC, test = "Chisq")
head(as.data.frame(tidy(linearHypothesis(m, c("wt", "hp = 2*qsec")))))
## hypotheses-aliased
m <- lm(mpg ~ factor(cyl)*factor(gear), data = mtcars)
linearHypothesis(m, "factor(cyl)6", singular.ok = TRUE)
coefci(lm(mpg ~ wt + I(2*wt) + hp, data = mtcars), vcov = sandwich)
## hypotheses-glm
m <- glm(breaks ~ wool + tension, quasipoisson, warpbreaks)
linearHypothesis(m, "tensionM = tensionH", vcov = sandwich)
linearHypothesis(m, "woolB", test = "F")
coeftest(m)
coefci(m, level = 0.9)
waldtest(m, "wool")
## hypotheses-mixed
m <- lmer(Reaction ~ Days + (1 | Subject), sleepstudy, REML = FALSE)
linearHypothesis(m, "Days = 10")
lrtest(lm(Reaction ~ Days, sleepstudy), m)
## nested-sequences
m <- lm(mpg ~ wt + hp + qsec + factor(cyl), data = mtcars)
waldtest(m)
waldtest(m, 2:3, vcov = vcovHC(m, type = "HC1"))
waldtest(m, . ~ . - wt, "hp", test = "Chisq", vcov = sandwich)
lrtest(m, "wt", 1)
head(as.data.frame(tidy(lrtest(m))))
lrtest(glm(low ~ smoke + ht + age, binomial, birthwt))
## nested-with-gaps
m <- lm(Ozone ~ Solar.R + Temp, data = airquality)
waldtest(m, "Solar.R")
## leverage-corrections
m <- lm(sr ~ pop15 + dpi + ddpi, data = LifeCycleSavings, weights = pop75)
vcovHC(m, type = "HC4")
vcovHC(m, type = "HC4m")
vcovHC(m, type = "HC5")
sandwich(m, adjust = TRUE)
## clusters
m <- lm(weight ~ Time + Diet, data = ChickWeight)
coeftest(m, vcov = vcovCL, cluster = ~ Chick, type = "HC2")
coeftest(m, vcov = vcovCL(m, ~ Chick, type = "HC3", cadjust = FALSE))
vcovCL(m, ~ Chick + Time, multi0 = TRUE)
vcovCL(m, ~ Diet + Time, fix = TRUE)
vcovCL(aov(weight ~ Time, data = ChickWeight), ~ Chick)
vcovCL(glm(case ~ induced, binomial, infert), ~ stratum, type = "HC2")
## in-time
m <- lm(Employed ~ GNP + Unemployed, data = longley)
NeweyWest(m, lag = 2, prewhite = FALSE, adjust = TRUE)
m <- lm(eruptions ~ waiting, data = faithful)
bwNeweyWest(m)
NeweyWest(m, prewhite = 2, order.by = ~ waiting, data = faithful)
NeweyWest(m, lag = 2.5)
bgtest(m, order = 3, type = "F", fill = NA)
bgtest(eruptions ~ waiting, order.by = ~ waiting, data = faithful)
dwtest(m, order.by = faithful$waiting)
## functional-form
m <- lm(Volume ~ Girth + Height, data = trees)
resettest(m, power = 3)
resettest(m, type = "regressor")
resettest(m, power = 2, type = "princomp")
resettest(m, vcov = vcovHC)$statistic
## variances
m <- lm(mpg ~ wt + hp, data = mtcars, weights = qsec)
ncvTest(m)
ncvTest(m, ~ disp + factor(am))
ncvTest(lm(price ~ carat, data = diamonds))
leveneTest(breaks ~ wool*tension, warpbreaks, center = mean)
leveneTest(airquality$Ozone, airquality$Month, center = "mean", trim = 0.1)
head(as.data.frame(tidy(leveneTest(aov(weight ~ feed, chickwts)))))
## outliers
m <- lm(mpg ~ wt + hp, data = mtcars)
outlierTest(m, cutoff = Inf, n.max = 4)
outlierTest(m, cutoff = 1, order = FALSE)
outlierTest(glm(breaks ~ wool, poisson, warpbreaks))
summary(influence.measures(lm(mpg ~ wt + hp + qsec + factor(cyl) + disp, data = mtcars)))
summary(influence.measures(lm(extra ~ group, data = sleep)))
## strata-unbalanced
a <- aov(log(Y) ~ N*V + Error(B/V), data = oats, subset = Y > 62)
a
summary(a)
head(as.data.frame(tidy(a)), 10)
## strata-crossed
summary(aov(log(decrease) ~ treatment + Error(factor(rowpos) + factor(colpos)), data = OrchardSprays, subset = decrease > 3))
summary(aov(log(Y) ~ N*V + Error(B/(N*V)), data = oats, subset = Y < 150))
aov(log(extra + 2) ~ 0 + group + Error(ID + group), data = sleep)
coef(aov(log(Y) ~ N + V + Error(B/V), data = oats))
## strata-several-responses
a <- manova(cbind(extra, root = sqrt(extra + 2)) ~ group + Error(ID), data = sleep)
summary(a, test = "Roy")
summary(aov(cbind(extra, exp(extra)) ~ group + Error(ID), data = sleep))
## split-interactions
a <- aov(log(Y) ~ N*V, data = oats, contrasts = list(N = "contr.poly"))
summary(a, split = list(N = list(linear = 1, rest = 2:3)), intercept = TRUE)
summary(a, split = list(N = list(a = 1, b = 2), V = list(x = 1, y = 2)))
summary(a, split = list(N = list(1, 3)), expand.split = FALSE)
## tables
model.tables(aov(log(breaks) ~ wool/tension, data = warpbreaks), "means", se = TRUE)
model.tables(aov(log(yield) ~ N*P*K + Error(block), data = npk), se = TRUE)
model.tables(aov(log(mpg) ~ factor(cyl)*factor(gear), data = mtcars), "means")
model.tables(aov(weight ~ feed, data = chickwts))
## manova-printed
m <- manova(cbind(Ozone, Solar.R) ~ Temp + factor(Month), airquality)
m
summary(m, test = "Wilks", intercept = TRUE)
summary(m)$SS
summary.aov(m)
head(as.data.frame(tidy(m, test = "Hotelling-Lawley")))
aov(cbind(log(mpg), log(qsec)) ~ wt, data = mtcars)
large <- lm(cbind(mpg, qsec, hp) ~ wt + factor(cyl), data = mtcars)
anova(large, update(large, . ~ wt), test = "Roy")
## aov-of-a-fit
m <- lm(weight ~ feed, data = chickwts)
aov(m)
summary.aov(m)
