## formula-by-name
t.test(formula = len ~ supp, data = ToothGrowth, var.equal = TRUE)
wilcox.test(formula = len ~ supp, data = ToothGrowth, exact = FALSE)
var.test(formula = len ~ supp, data = ToothGrowth, ratio = 2)
ks.test(formula = len ~ supp, data = ToothGrowth)
kruskal.test(formula = weight ~ group, data = PlantGrowth)
bartlett.test(formula = weight ~ group, data = PlantGrowth)
fligner.test(formula = round(100 * weight) ~ group, data = PlantGrowth)
friedman.test(formula = extra ~ group | ID, data = sleep)
cor.test(formula = ~ mpg + wt, data = mtcars, method = c("pearson"))
## na-action-in-tests
kruskal.test(Ozone ~ Month, airquality, na.action = na.omit)
oneway.test(Ozone ~ Month, airquality, na.action = "na.exclude")
## samples-before-r-3-6
set.seed(1, sample.kind = "Rounding")
sample(10)
sample(100, 5, replace = TRUE)
sample(5, 3, prob = c(0.1, 0.2, 0.3, 0.15, 0.25))
set.seed(2)
sample(392, 6)
sample(20000000, 3)
sample(300, 5, TRUE, seq(1, 300))
set.seed(2, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "default")
sample(10)
## pairwise-rank-tests
pairwise.wilcox.test(PlantGrowth$weight, PlantGrowth$group)
pairwise.wilcox.test(airquality$Ozone, airquality$Month, p.adjust.method = "BH", exact = FALSE)
pairwise.wilcox.test(sleep$extra, sleep$group, paired = TRUE, alternative = "greater")
## terms-of-several-responses
m <- lm(cbind(mpg, hp) ~ wt * factor(am) + qsec, mtcars)
Anova(m)
Manova(m, test = "Roy")
Anova(lm(cbind(mpg, hp) ~ wt + qsec, mtcars, weights = disp), type = "III", test.statistic = "Wilks")
summary.manova(aov(cbind(mpg, hp) ~ wt, mtcars), "Wilks")
## residuals-of-a-stratum
s <- aov(yield ~ N * P + Error(block), npk)
residuals(s$Within)
s$Within$fitted.values
shapiro.test(s$Within$residuals)
## robust-errors-by-diag
sqrt(diag(vcovHC(lm(mpg ~ wt, mtcars), type = "HC1")))
