# Record what R draws:  Rscript tests/plots/record.R > tests/plots/drawn_by_r.json

pdf(NULL)
drawn <- NULL
note <- function(kind, item) drawn[[kind]] <<- c(drawn[[kind]], list(item))
spy <- function(name, code) {
  invisible(capture.output(suppressMessages(trace(name, code, print = FALSE, where = asNamespace("graphics")))))
}
spy("plot.xy", quote(if (type != "n") globalenv()$note(type, list(x = unname(xy$x), y = unname(xy$y)))))
spy("text.default", quote(if (is.character(labels)) globalenv()$note("labels", unname(labels))))

panels <- function(model) lapply(1:6, function(which) {
  drawn <<- list()
  plot(model, which = which)
  drawn
})
breaks <- function(x, ...) hist(x, ..., plot = FALSE)[c("breaks", "counts")]
profile <- MASS::boxcox(lm(Volume ~ log(Height) + log(Girth), trees), plotit = FALSE)

# ---- Numbers behind plots, on data with ties, outliers and gaps --------------

i <- 1:90
wave <- sin(i^2) * exp(cos(i)); tied <- pmax(0, i - 70); stepped <- round(4 * sin(i))
long <- 1:5000
smoothers <- list(
  cars = lowess(cars)$y, narrow = lowess(stepped, wave, f = 0.2, iter = 1)$y,
  tied = lowess(tied, wave)$y, every = lowess(wave, cos(i), delta = 0, iter = 0)$y,
  long = lowess(exp(3 * sin(long)), tan(long^2) + sin(long))$y[seq(1, 5000, 50)]
)
kernels <- c("gaussian", "epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine")
densities <- sapply(kernels, function(kernel) density(wave, kernel = kernel, n = 20)$y, simplify = FALSE)
densities$weighted <- density(wave, 0.3, weights = i / sum(i), from = 0, to = 2, n = 20)$y

constant_leverage <- sapply(c("1e-11" = 1e-11, "1e-09" = 1e-9), function(excess) {
  drawn <<- list()
  plot(lm(sin(1:12) ~ gl(3, 4), weights = c(1 + excess, rep(1, 11))), which = 5)
  max(drawn$p[[1]]$x) > 1  # Levels, and not leverages, go across.
}, simplify = FALSE)

# ---- Plots of terms ------------------------------------------------------------

spy("abline", quote(if (!is.null(a)) globalenv()$note("abline", unname(if (is.list(a)) coef(a) else c(a, b)))))
spy("polygon", quote(globalenv()$note("band", y)))
spy("segments", quote(globalenv()$note("segments", y0)))
of <- function(code) { drawn <<- list(); code; drawn }
terms_of <- function(model) list(
  av = of(car::avPlots(model)), cr = of(car::crPlots(model, smooth = FALSE)),
  term = termplot(model, se = TRUE, plot = FALSE)
)
linear <- lm(mpg ~ log(wt) + factor(cyl), mtcars, weights = gear)
counts <- glm(carb ~ log(wt) + factor(cyl), poisson, mtcars)
set.seed(1)

cat(jsonlite::toJSON(digits = 12, list(
  plain = panels(lm(dist ~ speed, cars)),
  weighted = panels(lm(mpg ~ wt + hp, mtcars, weights = carb - 1)),
  missing = panels(lm(Ozone ~ Wind + Temp, airquality)),
  hist = list(
    eruptions = breaks(faithful$eruptions), catholic = breaks(swiss$Catholic, breaks = 20),
    ozone = breaks(airquality$Ozone, breaks = "FD"), wt = breaks(mtcars$wt, breaks = "Scott"),
    left = breaks(cars$speed, right = FALSE)
  ),
  boxes = boxplot(weight ~ feed, chickwts, plot = FALSE)$stats,
  qq = qqnorm(head(cars$dist, 9), plot.it = FALSE),
  boxcox = profile,
  envelope = of(car::qqPlot(lm(mpg ~ wt, mtcars))), chisq = of(car::qqPlot(cars$dist, "chisq", df = 5)),
  logit = panels(glm(cbind(Menarche, Total - Menarche) ~ Age, binomial, MASS::menarche)),
  linear = terms_of(linear), counts = terms_of(counts),
  lowess = smoothers, density = densities, constant_leverage = constant_leverage,
  bandwidths = c(bw.nrd(wave), bw.SJ(wave, nb = 1e5, tol = 1e-9), bw.SJ(wave, nb = 1e5, method = "dpi")),
  acf = lapply(c("correlation", "covariance", "partial"), function(type) c(acf(wave, type = type, plot = FALSE)$acf)),
  bars = barplot(matrix(1:10, 5), beside = TRUE, space = c(0.1, 0.7), width = 1:5, plot = FALSE),
  colours = sapply(c("brown1", "maroon", "gray50", "gray90", "green3", "navyblue", "deepskyblue4"), function(name) rgb(t(col2rgb(name)), maxColorValue = 255), simplify = FALSE)
)), "\n", sep = "")
