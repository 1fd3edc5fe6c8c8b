suppressMessages({library(emmeans); library(multcomp); library(lmerTest); library(survival)})
## ~glmer
m <- glmer(cbind(incidence, size - incidence) ~ period + (1 | herd), data = cbpp, family = binomial)
emmeans(m, ~ 1, weights = "proportional")
emmeans(m, trt.vs.ctrl ~ period, regrid = "response", adjust = "holm")
joint_tests(m)
summary(glht(m, mcp(period = "Tukey")), test = adjusted("holm"))
## kenward-roger
m <- lmer(Y ~ N * V + (1 | B/V), data = oats, subset = Y > 65)
joint_tests(m)
emmeans(m, ~ N | V)
test(pairs(emmeans(m, ~ V)), joint = TRUE)
emmeans(m, ~ V, lmer.df = "satterthwaite")
emmeans(m, ~ V, pbkrtest.limit = 10)
## cox
m <- coxph(Surv(time, status) ~ celltype * factor(prior) + log(karno) + strata(trt), data = veteran)
emmeans(m, ~ celltype | prior)
emmeans(m, ~ celltype, weights = "proportional", type = "response")
emtrends(m, ~ trt, var = "karno")
joint_tests(m)
m <- coxph(Surv(time, status) ~ celltype + karno, data = veteran, cluster = age)
ref_grid(m)
summary(glht(m, mcp(celltype = "Tukey")), test = adjusted("holm"))
summary(glht(m, "karno = 0"))
## cox-strata-interaction
m <- coxph(Surv(time, status) ~ celltype + karno * strata(trt), data = veteran)
emtrends(m, pairwise ~ trt, var = "karno")
## cox-offset-and-gaps
m <- coxph(Surv(time, status) ~ factor(ph.ecog) + wt.loss + offset(age / 100) + strata(inst), data = lung)
emmeans(m, ~ ph.ecog)
## survreg
m <- survreg(Surv(time, status) ~ celltype + karno + strata(trt), data = veteran)
emmeans(m, pairwise ~ celltype, type = "response")
joint_tests(m)
## survreg-hypotheses
m <- survreg(Surv(time, status) ~ celltype + karno, data = veteran, dist = "lognormal")
emmeans(m, ~ celltype)
glht(m)
summary(glht(m, mcp(celltype = "Dunnett")), test = adjusted("holm"))
summary(glht(m, rbind(c(0, 1, -1, 0, 0))))
## ~nls
m <- nls(rate ~ Vm * conc / (K + conc), data = Puromycin, start = list(Vm = 200, K = 0.05))
emmeans(m, pairwise ~ conc, at = list(conc = c(0.1, 0.5)))
emtrends(m, ~ conc, var = "conc", at = list(conc = c(0.1, 0.5)))
