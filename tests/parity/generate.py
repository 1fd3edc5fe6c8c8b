"""Write fresh random cases in R, to record with record.R and compare with rlike.

python tests/parity/generate.py KIND COUNT SEED > fresh.R
Rscript tests/parity/record.R fresh.R
RLIKE_CASES=fresh.txt pytest tests/parity
"""

import random
import sys

NAMES = ["x", "z2", "income", "t", "dose", "log.rate", "surface_area_in_square_metres", "größe"]
NUMERIC_TERMS = """
x; z; w; x; z; log(x); sqrt(w); I(x^2); I(z/w); poly(x, 2); poly(z, 2, raw = TRUE); scale(z)
exp(z/3); abs(z); pmax(z, 0); round(x, 1); ns(w, 3); bs(x, df = 4); cbind(x, w); I(x %% 2)
ifelse(z > 0, x, -w); log(w, 2); tanh(z); as.numeric(b); I(x - mean(x)); I(w/sd(w)); floor(w)
signif(w, 2); ns(x, knots = c(3, 6)); bs(w, degree = 1, df = 3); poly(x, w, degree = 2)
ns(k, 2); log1p(x); I(-x^-1); scale(w, center = FALSE); pmin(x, w, 4); I(x > median(x))
atan(z); `my var`
"""
FACTOR_TERMS = """
a; b; o; f; a; b; factor(k); I(z > 0); cut(x, 3); cut(w, c(-Inf, 3, 6, Inf), right = FALSE)
relevel(b, "v"); C(b, sum); C(o, helmert); ordered(k); interaction(f, b)
I(k %in% c(1, 3) | !f); factor(k, levels = c(3, 1, 2)); ifelse(x > 5, "hi", "Lo")
C(o, poly, 1); as.factor(k == 2); I(o >= "mid"); cut(z, 2, labels = c("low", "high"))
C(b, contr.treatment(3, base = 2)); I(a == "ctl")
"""
NUMERIC_TERMS, FACTOR_TERMS = (
    text.strip().replace("\n", "; ").split("; ") for text in (NUMERIC_TERMS, FACTOR_TERMS)
)


def r_vector(values, missing=0.0):
    def spell(value):
        if random.random() < missing:
            return "NA"
        if isinstance(value, bool):
            return str(value).upper()
        return f'"{value}"' if isinstance(value, str) else f"{value:.7g}"

    return f"c({', '.join(map(spell, values))})"


def gaussian(rows, mean=0.0, deviation=1.0):
    return [random.gauss(mean, deviation) for _ in range(rows)]


def drawn(choices, rows):
    values = [choices[place % len(choices)] for place in range(rows)]
    return random.sample(values, rows)


def some_options():
    return random.choice(
        [[]] * 3
        + [
            [f"options(digits = {random.randint(3, 10)})"],
            [f"options(width = {random.randint(40, 130)})"],
            [f"options(scipen = {random.randint(-3, 8)})"],
            ["options(show.signif.stars = FALSE)"],
        ]
    )


def layout():
    """Small fits at all magnitudes, under various options."""
    rows = random.choice([4, 5, 7, 9, 14, 25, 60, 250])
    names = random.sample(NAMES, random.randint(1, min(4, rows - 2)))
    signal, columns = gaussian(rows, 0, 10 ** random.uniform(-3, 1)), {}
    for name in names:
        values, slope = gaussian(rows, random.choice([0, 0, 3, 50])), random.choice([0, 0.3, 2])
        signal = [total + slope * value for total, value in zip(signal, values, strict=True)]
        scale = 10 ** random.uniform(-9, 9)
        columns[name] = r_vector([value * scale for value in values], 0.05 * (rows > 20))
    scale = 10 ** random.uniform(-9, 10)
    columns["y"] = r_vector([value * scale for value in signal])
    return [
        *some_options(),
        f"d <- data.frame({', '.join(f'{name} = {one}' for name, one in columns.items())})",
        f"m <- lm(y ~ {' + '.join(names)}, data = d)",
        *["m", "summary(m)", "anova(m)", "confint(m)", "vcov(m)", "head(resid(m), 12)"],
        'predict(m, head(d, 3), interval = "prediction")',
        *["summary(d)", f"summary(d${names[0]})", "cov(d)", "quantile(d$y)", "sd(d$y)"],
        f'cor(d, use = "{random.choice(["everything", "complete.obs", "pairwise"])}", '
        f'method = "{random.choice(["pearson", "spearman", "kendall"])}")',
    ]


def mixed_frame(rows, missing):
    columns = {
        "y": r_vector(gaussian(rows, 10, 3), missing),
        "x": r_vector([random.uniform(0.5, 9) for _ in range(rows)]),
        "z": r_vector(gaussian(rows)),
        "w": r_vector([random.uniform(0.5, 9) for _ in range(rows)]),
        "k": r_vector(drawn([1, 2, 3], rows)),
        "a": r_vector(drawn(["ctl", "Trt", "b_2", "B1"][: random.randint(2, 4)], rows), missing),
        "b": f"factor({r_vector(drawn('uvw', rows))})",
        "o": f"factor({r_vector(drawn(['lo', 'mid', 'hi'], rows))}, "
        'levels = c("lo", "mid", "hi"), ordered = TRUE)',
        "f": r_vector(drawn([True, False], rows)),
    }
    listed = ", ".join(f"{name} = {one}" for name, one in columns.items())
    return [f"d <- data.frame({listed})", "d$`my var` <- d$x * d$w"]


def right_side(depth=0):
    if depth > 2 or (depth and random.random() < 0.45):
        return random.choice(random.choice([NUMERIC_TERMS, FACTOR_TERMS]))
    left, right = right_side(depth + 1), right_side(depth + 1)
    form = random.choice(["{} + {}"] * 7 + ["{}:{}", "{} * {}", "{}/{}", "{} - {}", "{} %in% {}"])
    if depth and random.random() < 0.3:
        form = random.choice([f"({form})", f"({form})", f"({form})^2"])
    return form.format(left, right)


def some_arguments(*more):
    choices = ["weights = w", "weights = 1/k", "subset = x > 1.5", "na.action = na.exclude"]
    choices += ["offset = z/2", "subset = -c(2, 5)", *more]
    picked = {one.split()[0]: one for one in random.sample(choices, random.choice([0, 0, 1, 2]))}
    return "".join(f", {one}" for one in picked.values())


def design():
    """Any formula."""
    end = random.choice([""] * 5 + [" - 1", " + 0", " + offset(z)"])
    return [
        *mixed_frame(random.choice([70, 110]), random.choice([0, 0.04])),
        f"m <- lm(y ~ {right_side()}{end}, data = d{some_arguments('weights = k - 1')})",
        *["summary(m)", "anova(m)", "head(fitted(m))", 'head(predict(m, interval = "confidence"))'],
    ]


def plain_fit(bare):
    terms = random.sample(
        ["x", "z", "a", "b", "f", "log(w)", "o", "poly(w, 2)"], random.randint(2, 4)
    )
    extra = random.choice(["", "", f" + {terms[0]}:{terms[1]}", "" if bare else " + x + I(2 * x)"])
    return [
        *mixed_frame(random.choice([30, 48, 110]), random.choice([0, 0.05])),
        f"m <- lm(y ~ {' + '.join(terms)}{extra}, data = d{'' if bare else some_arguments()})",
    ]


def after_fit():
    """One function that follows a fit, crossed with weights, offsets, NAs and aliasing."""
    influence = "hatvalues rstandard rstudent cooks.distance dffits dfbeta dfbetas covratio"
    groups = [
        [f"head({name}(m), 12)" for name in influence.split()],
        ["influence.measures(m)"],
        ["logLik(m)", "AIC(m)", "BIC(m)", "extractAIC(m)", "summary(m, correlation = TRUE)"],
        ['drop1(m, test = "F")', 'add1(m, ~ . + k + I(z^2) + x:z, test = "Chisq")'],
        ["s <- step(m)", "s$anova", "coef(s)"],
        ["s <- step(m, ~ . + k + w + x:b, k = 1)", "s$anova", "formula(s)"],
        ["Anova(m)"],
        ["big <- update(m, . ~ . + k + I(z^3))", "anova(m, big)", 'anova(big, m, test = "Chisq")'],
        ["vif(m)", 'Anova(m, type = "III")'],
        ["alias(m)"],
        ["bptest(m)", "bptest(m, ~ x + k, data = d, studentize = FALSE)", "shapiro.test(resid(m))"],
        ["dwtest(m)", 'dwtest(m, alternative = "two.sided")'],
        ["coeftest(m)", *(f'coeftest(m, vcov = vcovHC(m, type = "HC{n}"))' for n in range(4))],
        ["vcovCL(m, cluster = ~ k)", 'vcovCL(m, cluster = ~ k + o, type = "HC0")'],
        [f"head(as.data.frame({one}))" for one in ("tidy(m, conf.int = TRUE)", "glance(m)")],
        ["head(as.data.frame(tidy(anova(m))))", 'head(predict(m, type = "terms"))'],
        ["predict(m, head(d), se.fit = TRUE)", "update(m, . ~ . - x + k)", "head(m$effects, 14)"],
    ]
    lines = random.choice(groups)
    # With weights, offsets or aliasing, these two differ from R: see docs/differences.md.
    return [*plain_fit(bare=lines[0].startswith(("bptest", "dwtest"))), *lines]


def groups():
    """aov and Tukey's intervals."""
    terms = random.choice(["a", "a + b", "a * b", "x + b", "o + a + b", "factor(k) * o", "b + 0"])
    return [
        *mixed_frame(random.choice([36, 72]), random.choice([0, 0.05])),
        f"m <- aov(y ~ {terms}, data = d{random.choice(['', '', ', subset = x > 2'])})",
        *["m", "summary(m)", f"TukeyHSD(m, conf.level = {random.choice([0.9, 0.95, 0.99])})"],
    ]


def classical():
    """The classical tests."""
    rows = random.choice([5, 8, 9, 12, 30, 49, 70, 300])
    decimals = random.choice([1, 6, 6])
    x = [round(value, decimals) for value in gaussian(rows)]
    y = [round(one * random.choice([0, 0.5]) + random.gauss(0, 1), decimals) for one in x]
    side = f'alternative = "{random.choice(["two.sided", "less", "greater"])}"'
    return [
        *some_options(),
        f"d <- data.frame(x = {r_vector(x)}, y = {r_vector(y, 0.05 * (rows > 20))}, "
        f"g = {r_vector(drawn('ab', rows))})",
        *(f'cor.test(d$x, d$y, method = "{one}", {side})' for one in "psk"),
        *[f"t.test(y ~ g, data = d, {side})", "t.test(d$x, mu = 0.25, conf.level = 0.8)"],
        *[f"t.test(d$x, d$y, paired = TRUE, {side})", "t.test(d$x, d$y, var.equal = TRUE)"],
        *["shapiro.test(d$y)", "bartlett.test(y ~ g, data = d)"],
        "head(as.data.frame(tidy(t.test(y ~ g, data = d))))",
        "head(as.data.frame(tidy(cor.test(d$x, d$y))))",
    ]


if __name__ == "__main__":
    kind, count, seed = sys.argv[1:]
    random.seed(int(seed))
    for number in range(int(count)):
        print(f"## {kind}-{seed}-{number}", *globals()[kind](), sep="\n")
