suppressMessages({library(lmerTest); library(emmeans)})
## ~slopes
m <- lmer(Reaction ~ Days + (Days | Subject), data = sleepstudy, subset = Reaction < 400)
summary(m, ddf = "Kenward-Roger")
drop1(m, ddf = "Kenward-Roger")
## ~split-plot
m <- lmer(Y ~ N * V + (1 | B/V), data = oats, subset = Y > 68)
anova(m, ddf = "Kenward-Roger")
anova(m, type = 1, ddf = "Kenward-Roger")
anova(m, type = 2, ddf = "Kenward-Roger")
Anova(m, test.statistic = "F")
joint_tests(m)
## ~few-blocks
m <- lmer(yield ~ N * P * K + (1 | block), data = npk)
anova(m, ddf = "Kenward-Roger")
## ~growth
m <- lmer(weight ~ Time * Diet + (Time | Chick), data = ChickWeight)
Anova(m, test.statistic = "F")
emtrends(m, ~ Diet, var = "Time")
## ~crossed
m <- lmer(decrease ~ treatment + (1 | rowpos) + (1 | colpos), data = OrchardSprays, subset = decrease > 4)
Anova(m, type = 3, test.statistic = "F")
## ~by-ml
m <- lmer(Y ~ N + V + (1 | B/V), data = oats, subset = Y > 68, REML = FALSE)
emmeans(m, ~ V)
emmeans(m, ~ V, lmer.df = "satterthwaite")
