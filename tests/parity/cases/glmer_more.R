suppressMessages({library(lme4); library(emmeans); library(multcomp)})
## ~rough-fit
summary(glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), data = cbpp, family = binomial, nAGQ = 0))
## ~control-and-rows
summary(glmer(incidence / size ~ period + (1 | herd), data = cbpp, family = binomial("cloglog"), weights = size, offset = size / 100, subset = size > 2, control = glmerControl(optimizer = "bobyqa")))
## ~parts
m <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), data = cbpp, family = binomial)
anova(m)
drop1(m)
Anova(m, type = 3)
## ~rows
m <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), data = cbpp, family = binomial)
head(resid(m, "working"), 3)
head(resid(m, "response"), 3)
head(weights(m), 3)
head(weights(m, "working"), 3)
family(m)
sigma(m)
head(as.data.frame(ranef(m)), 3)
head(simulate(m, 2, seed = 1), 4)
getME(m, "theta")
summary(glht(m, mcp(period = "Dunnett")), test = adjusted("holm"))
## ~against-glm
plain <- glm(TICKS ~ YEAR, poisson, grouseticks)
m <- glmer(TICKS ~ YEAR + (1 | BROOD), grouseticks, poisson)
anova(m, plain)
emmeans(m, ~ YEAR, type = "response")
## ~factor-response
m <- glmer(factor(TICKS > 2) ~ YEAR + (1 | LOCATION), data = grouseticks, family = binomial("probit"))
summary(m)$coefficients
## ~profile-slopes
m <- glmer(weight ~ scale(Time) + (scale(Time) | Chick), data = ChickWeight, family = poisson)
round(confint(m, signames = FALSE), 3)
rePCA(m)$Chick$sdev
## ~components
m <- lmer(Reaction ~ Days + (Days | Subject), data = sleepstudy)
rePCA(m)
summary(rePCA(m))
getME(m, "theta")
fixef(refit(m, sleepstudy$Reaction * 2))
