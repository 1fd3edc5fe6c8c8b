suppressMessages({library(survival); library(emmeans)})

## surv-spellings
survfit(Surv(time, status == 2) ~ sex, data = lung)
survfit(Surv(time, event = status) ~ 1, data = lung)
survfit(Surv(time/365.25, status) ~ sex, data = lung, conf.int = 0.9)
survfit(Surv(time) ~ x, data = aml)
Surv(c(1, 2.5, 30), c(1, 0, 1))
Surv(c(0, 1), c(2, 30), c(1, 0))

## picked-curves
k <- survfit(Surv(time, status) ~ x, data = aml)
k[1]
k["x=Nonmaintained"]
summary(k[1])$table
summary(k[2], censored = TRUE)
summary(k, rmean = 30, scale = 10)$table
k$strata
k$n
k$surv
summary(k)$n.censor

## curve-quantiles
k <- survfit(Surv(time, status) ~ x, data = aml)
quantile(k)
median(k)
quantile(k, c(0, 0.025, 1), conf.int = FALSE)
quantile(k[1], 0.5)

## curves-at-times
k <- survfit(Surv(time, status) ~ x, data = aml)
summary(k, times = c(0, 10, 50, 200))
summary(k, times = c(0, 200), extend = TRUE)
summary(k, times = c(30, 8, 8, 5))
summary(k, times = 50, scale = 10)
summary(survfit(Surv(time, status) ~ ph.ecog, data = lung), times = c(100, 500))

## curve-options
summary(survfit(Surv(time, status) ~ 1, data = aml, conf.type = "none"), times = 10)
summary(survfit(Surv(time, status) ~ 1, data = aml, se.fit = FALSE), times = 10)
summary(survfit(Surv(time, status) ~ 1, data = aml, conf.type = "arcsin"))
summary(survfit(Surv(time, status) ~ 1, data = aml, stype = 2, ctype = 2), times = c(10, 40))
summary(survfit(Surv(time, status) ~ 1, data = aml, type = "fleming-harrington"), times = c(10, 40))
survfit(Surv(time, status) ~ x, data = aml, start.time = 10)
summary(survfit(Surv(time, status) ~ 1, data = aml, start.time = 12))$table

## curve-labels
survfit(Surv(time, status) ~ strata(x), data = aml)
survfit(Surv(time, status) ~ I(age > 60) + factor(sex), data = lung)
survfit(Surv(time, status) ~ trt + celltype, data = veteran)
survfit(Surv(time, status) ~ sex + cut(age, c(0, 50, 100)), data = lung, subset = inst > 3)

## curves-with-entry
survfit(Surv(start, stop, event) ~ surgery, data = heart)
k <- survfit(Surv(start, stop, event) ~ 1, data = heart, id = id)
k
summary(k, times = c(0, 1, 50, 100.5))
summary(k)$table
survfit(Surv(start, stop, event) ~ transplant, data = heart)
survfit(Surv(start, stop, event) ~ 1, data = heart, start.time = 20.5)

## robust-curves
summary(survfit(Surv(time, status) ~ sex, data = lung, cluster = inst), times = c(100, 500))
k <- survfit(Surv(time, status) ~ sex, data = lung, weights = age/60)
k
summary(k, times = c(100, 500))

## log-rank-parts
s <- survdiff(Surv(time, status) ~ ph.ecog + strata(sex), data = lung)
s
s$pvalue
s$chisq
s$exp
s$var
survdiff(Surv(time, status) ~ sex + I(age > 60), data = lung)$obs
survdiff(Surv(time, status) ~ I(time > 300), data = lung)

## cox-fields
m <- coxph(Surv(time, status) ~ age + factor(sex), data = lung)
s <- summary(m, conf.int = 0.9)
s$conf.int
s$logtest
s$waldtest
s$sctest
s$rsq
s$concordance
m$means
m$loglik
m$var
m$concordance
BIC(m)
extractAIC(m)
vcov(m)
summary(m, scale = 10)$coefficients
summary(m, conf.int = FALSE)

## cox-prediction-types
m <- coxph(Surv(time, status) ~ age + factor(sex), data = lung)
new <- data.frame(age = c(50, 70), sex = c(1, 2), time = 365, status = 1)
head(predict(m))
head(fitted(m))
head(predict(m, type = "expected"))
predict(m, new, se.fit = TRUE)
predict(m, new, reference = "zero")
predict(m, new, type = "expected")
predict(m, new, type = "survival", se.fit = TRUE)
predict(m, new, type = "terms")
head(resid(m, type = "partial"))
head(resid(m, type = "score"))
head(resid(m, type = "dfbetas"))
head(resid(m, type = "scaledsch"))

## cox-one-predictor
m <- coxph(Surv(time, status) ~ age, data = lung)
summary(m)
head(resid(m, type = "dfbeta"))
head(resid(m, type = "schoenfeld"))
cox.zph(m)
Anova(m)
survfit(m)

## cox-null
m <- coxph(Surv(time, status) ~ 1, data = lung)
m
logLik(m)
anova(m, update(m, . ~ . + age))
coxph(Surv(time, status) ~ strata(ph.ecog), data = lung)

## cox-strata-terms
coxph(Surv(time, status) ~ age * strata(sex), data = lung)
coxph(Surv(time, status) ~ age:strata(sex), data = lung)
coxph(Surv(time, status) ~ celltype:strata(trt), data = veteran)
coxph(Surv(time, status) ~ celltype * strata(trt), data = veteran)
coxph(Surv(time, status) ~ celltype - 1, data = veteran)
m <- coxph(Surv(time, status) ~ karno + age + strata(trt, prior), data = veteran)
concordance(m)
Anova(m)
anova(m)
head(predict(m))
head(basehaz(m))

## cox-stratified-curves
m <- coxph(Surv(time, status) ~ age + strata(sex), data = lung)
survfit(m)
ages <- data.frame(age = c(50, 60))
survfit(m, ages)
summary(survfit(m, ages), times = c(100, 200))
quantile(survfit(m, ages), 0.5, conf.int = FALSE)
both <- data.frame(age = c(50, 60), sex = c(2, 1))
survfit(m, both)
summary(survfit(m, newdata = both, conf.type = "log-log"), times = c(100, 200))
head(basehaz(m, ages))

## cox-robust
m <- coxph(Surv(time, status) ~ age + sex + cluster(inst), data = lung)
m
Anova(m)
summary(m)$robscore
concordance(m)
coxph(Surv(time, status) ~ age + sex, data = lung, weights = ph.karno/70)
coxph(Surv(time, status) ~ age + sex, data = lung, weights = sex)
coxph(Surv(time, status) ~ age + sex, data = lung, robust = TRUE)
summary(coxph(Surv(start, stop, event) ~ age, data = heart, id = id))
head(resid(coxph(Surv(start, stop, event) ~ age, data = heart), collapse = heart$id))

## cox-terms-of-lm
coxph(Surv(time, status) ~ ns(age, 3) + sex * ph.ecog + offset(wt.loss/100), data = lung)
coxph(Surv(time, status) ~ age + sex, data = lung, init = c(0.01, 0), iter.max = 0)
coxph(Surv(time, status) ~ age + sex, data = lung, ties = "exact")
m <- coxph(Surv(time, status) ~ celltype + karno, data = veteran)
cox.zph(m, transform = "rank", terms = FALSE, global = FALSE)
cox.zph(m)[1]
add1(m, ~ . + age + trt, test = "Chisq")
emmeans(m, "celltype", type = "response")

## cox-stratified-means
emmeans(coxph(Surv(time, status) ~ celltype + karno + strata(trt), data = veteran), "celltype")

## concordance-of-scores
concordance(Surv(time, status) ~ age, data = lung)
concordance(Surv(time, status) ~ age + strata(sex), data = lung, reverse = TRUE)
m <- coxph(Surv(time, status) ~ age, data = lung)
some <- head(lung, 50)
concordance(m, newdata = some)
m <- survreg(Surv(time, status) ~ age + sex, data = lung)
concordance(m)

## matched-sets-printed
m <- clogit(case ~ spontaneous + induced + strata(stratum), data = infert)
m
summary(m)
anova(m)
head(resid(m))
clogit(case ~ spontaneous + induced + strata(education), data = infert)
clogit(case ~ spontaneous + strata(education), data = infert, method = "approximate")

## parametric-tests
m <- survreg(Surv(time, status) ~ celltype + karno, data = veteran)
m
anova(m)
anova(update(m, . ~ . - karno), m)
anova(update(m, dist = "exponential"), m)
drop1(m, test = "Chisq")
Anova(m)
confint(m)
logLik(m)
BIC(m)
m$scale
emmeans(m, "celltype", type = "response")

## parametric-rows
m <- survreg(Surv(time, status) ~ age + sex, data = lung, dist = "loglogistic")
new <- data.frame(age = c(50, 70), sex = c(1, 2))
head(predict(m))
head(fitted(m))
predict(m, new, se.fit = TRUE)
predict(m, new, type = "quantile", se.fit = TRUE)
predict(m, head(new, 1), type = "quantile", p = c(0.25, 0.5, 0.75))
head(predict(m, new, type = "terms"))
head(resid(m))
head(resid(m, type = "deviance"))
head(resid(m, type = "matrix"))

## ~parametric-layouts
m <- survreg(Surv(time, status) ~ age + strata(sex), data = lung)
m
summary(m)
summary(survreg(Surv(time, status) ~ age, data = lung, dist = "loglogistic", cluster = inst))
survreg(Surv(time, status) ~ 1, data = lung)
survreg(Surv(time, status) ~ age - 1, data = lung, scale = 2)
summary(survreg(Surv(time, status) ~ karno + celltype, data = veteran))$table
summary(survreg(Surv(time, status) ~ karno, data = veteran))

## cox-curve-options
m <- coxph(Surv(time, status) ~ age + strata(sex), data = lung, ties = "breslow")
one <- data.frame(age = 70, sex = 1)
summary(survfit(m, one, start.time = 180), times = c(200, 400))
survfit(m, one, start.time = 180)
head(basehaz(m, centered = FALSE))
m <- coxph(Surv(start, stop, event) ~ age + surgery, data = heart, cluster = id)
summary(survfit(m, data.frame(age = 0, surgery = 1)), times = c(50, 500))
survfit(m)

## weights-of-zero
k <- survfit(Surv(time, status) ~ x, data = aml, weights = time %% 3)
k
summary(k)

## robust-parametric-influence
m <- survreg(Surv(time, status) ~ karno, data = veteran, cluster = celltype)
round(head(resid(m, type = "dfbeta")), 5)
round(head(resid(m, type = "dfbetas")), 5)
round(head(resid(m, type = "ldcase")), 5)

## collapsed-residuals
m <- coxph(Surv(start, stop, event) ~ age + surgery, data = heart, id = id)
head(resid(m, type = "deviance", collapse = heart$id))
head(resid(m, type = "score", collapse = TRUE))
m <- coxph(Surv(time, status) ~ age + sex, data = lung, weights = sex)
head(resid(m, weighted = TRUE))
head(resid(m, type = "deviance", weighted = TRUE))
head(resid(m, type = "schoenfeld", weighted = TRUE))

## one-group-left
k <- survfit(Surv(time, status) ~ sex, data = lung, subset = sex == 1)
k
summary(k, times = c(100, 200))
