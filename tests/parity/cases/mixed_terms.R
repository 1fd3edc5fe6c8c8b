suppressMessages(library(lmerTest))
## correlated-slopes
m <- lmer(Reaction ~ Days + (Days | Subject), data = sleepstudy)
round(head(ranef(m)$Subject, 3), 1)
round(head(coef(m)$Subject, 3), 1)
ranova(m)
ranova(m, reduce.terms = FALSE)
drop1(m)
ngrps(m)
round(REMLcrit(m), 3)
round(logLik(m, REML = FALSE), 2)
round(BIC(m), 2)
round(confint(m, method = "Wald", signames = FALSE), 1)
## negative-correlation
lmer(Reaction ~ 1 + (Days | Subject), data = sleepstudy, subset = Days > 1)
## factor-as-slope
lmer(Y ~ N + (0 + V | B), data = oats, REML = FALSE)
## no-fixed-effects
m <- lmer(extra ~ 0 + (1 | ID), data = sleep)
m
summary(m)
## no-terms
m <- lmer(diameter ~ (1 | plate) + (1 | sample), data = Penicillin)
anova(m)
drop1(m)
ranova(m)
## order-of-terms
lmer(Y ~ 1 + (1 | B) + (1 | N) + (1 | B:V), data = oats)
## nested-tests
m <- lmer(strength ~ 1 + (1 | batch/cask), data = Pastes)
ranova(m)
round(head(predict(m, re.form = ~ (1 | batch)), 8), 2)
## types-of-test
m <- lmer(weight ~ Time * Diet + (1 | Chick), data = ChickWeight)
round(anova(m, type = 1), 1)
round(anova(m, type = 2), 1)
round(anova(m, type = 3), 1)
## lme4-output
m <- lmer(yield ~ N * P + (1 | block), data = npk)
summary(m, ddf = "lme4")
anova(m, ddf = "lme4")
drop1(m, ddf = "lme4", test = "Chisq")
Anova(m)
## aliased
m <- lmer(Reaction ~ Days + I(2 * Days) + (1 | Subject), data = sleepstudy)
m
summary(m)
anova(m)
drop1(m)
fixef(m, add.dropped = TRUE)
## weights-offset-subset
m <- lmer(Ozone ~ Temp + (1 | Month), data = airquality, subset = Day > 2, weights = Wind, offset = Day)
round(summary(m)$coefficients, 2)
round(head(residuals(m, "pearson")), 1)
round(head(residuals(m, scaled = TRUE)), 2)
round(head(fitted(m)), 1)
## against-lm
mixed <- lmer(Reaction ~ Days + (1 | Subject), data = sleepstudy)
plain <- lm(Reaction ~ Days, data = sleepstudy)
anova(mixed, plain)
AIC(mixed, plain)
## without-refitting
a <- lmer(Reaction ~ Days + (1 | Subject), data = sleepstudy)
b <- update(a, . ~ . + (0 + Days | Subject))
formula(b)
anova(a, b, refit = FALSE)
update(a, . ~ . - Days, REML = FALSE)
## simulation
m <- lmer(Reaction ~ Days + (Days | Subject), data = sleepstudy)
round(tail(simulate(m, nsim = 2, seed = 1), 3), 1)
round(tail(simulate(m, seed = 1, use.u = TRUE), 3), 1)
k <- lmer(diameter ~ (1 | plate) + (1 | sample), data = Penicillin)
round(tail(simulate(k, nsim = 2, seed = 1), 3), 1)
## long-formula
summary(lmer(circumference ~ I(age/100) + I((age/100)^2) + I((age/1000)^3) + log(age) + (1 | Tree), data = Orange))
## long-formula-in-drop1
drop1(lmer(Reaction ~ Days + I(Days^2) + I(Days > 4) + offset(Days/100) + I(Days^3) + (1 | Subject), data = sleepstudy))
