# The two whole analyses of examples/, in R. Run it from the top folder.
suppressMessages({library(survival); library(lme4); library(emmeans)})

sink("tests/examples/clinical_trial.txt")
d <- subset(read.csv("examples/data/pbc.csv"), !is.na(trt))
d$arm <- factor(d$trt, levels = c(2, 1), labels = c("placebo", "DPCA"))
d$dead <- ifelse(d$status == 2, 1, 0)
d$years <- d$time / 365.25
tapply(d$chol, d$arm, median, na.rm = TRUE)
wilcox.test(bili ~ arm, data = d)
curves <- survfit(Surv(years, dead) ~ arm, data = d)
curves
summary(curves, times = c(1, 5, 10))
survdiff(Surv(years, dead) ~ arm + strata(stage), data = d)
fit <- coxph(Surv(years, dead) ~ arm + age + log(bili) + albumin + factor(edema), data = d)
summary(fit)
cox.zph(fit)
anova(fit, update(fit, . ~ . + arm:log(bili)))
round(exp(cbind(HR = coef(fit), confint(fit))), 2)
patient <- data.frame(arm = "DPCA", age = 50, bili = 1, albumin = 3.5, edema = 0)
summary(survfit(fit, newdata = patient), times = 5)
sink()

# Only the part that is reported, since R's optimiser decides the last digits of the summary.
sink("tests/examples/seizure_counts.txt")
d <- subset(read.csv("examples/data/epil.csv"), subject != 49)
d$visit <- factor(d$period)
d$count <- factor(seq_len(nrow(d)))
fit <- glmer(y ~ log(base / 4) + trt + scale(age) + visit + (1 | subject) + (1 | count), d, poisson,
             control = glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12))
emmeans(fit, pairwise ~ trt, type = "response")
sink()
