suppressMessages({library(emmeans); library(multcomp); library(lmerTest)})
## nested-weights
m <- lm(bwt ~ factor(smoke)/factor(race) + factor(ui) + factor(ht), data = birthwt)
emmeans(m, ~ smoke, weights = "outer")
emmeans(m, ~ ui, weights = "flat")
emmeans(m, ~ smoke*ui, weights = "outer")
emmeans(m, ~ ui*race)
## options-of-contrasts
m <- lm(breaks ~ wool + tension, data = warpbreaks)
emmeans(m, trt.vs.ctrl ~ tension, ref = 2, adjust = "holm")
emmeans(m, consec ~ tension, reverse = TRUE, adjust = "none")
emmeans(m, list(pairwise ~ tension, pairwise ~ wool))
cld(glht(m, mcp(tension = "Tukey")))$mcletters$Letters
## effect-sizes
m <- lm(log(breaks) ~ wool*tension, data = warpbreaks)
eff_size(emmeans(m, ~ tension | wool), sigma(m), df.residual(m))
summary(eff_size(pairs(emmeans(m, ~ tension)), 2, 10, "identity"), infer = TRUE)
eff_size(emmeans(aov(Y ~ N*V + Error(B/V), data = oats), ~ N), 13, 45)
## ratios-of-risks
g <- glm(low ~ factor(race)*smoke + age, family = binomial, data = birthwt)
regrid(emmeans(g, ~ smoke), "log")
emmeans(g, pairwise ~ smoke, regrid = "log", type = "response")
## degrees-of-freedom-after-regrid
l <- lmer(log(Y) ~ N + V + (1 | B/V), data = oats)
pairs(regrid(emmeans(l, ~ V)))
eff_size(emmeans(l, ~ V), 0.2, 12)
## functions-of-groups
tapply(ToothGrowth$len, ToothGrowth$supp, quantile, 0.25)
tapply(airquality$Ozone, airquality$Month, range, na.rm = TRUE)
aggregate(len ~ supp, ToothGrowth, range)
table(interaction(warpbreaks$wool, warpbreaks$tension, sep = "_"))
## joint-tests-of-an-unbalanced-mixed-model
l <- lmer(Y ~ N*V + (1 | B/V), data = oats, subset = Y > 68 & Y < 150)
joint_tests(l)
test(pairs(emmeans(l, ~ V | N)), joint = TRUE)
