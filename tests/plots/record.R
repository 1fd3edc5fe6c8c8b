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
  boxcox = profile
)), "\n", sep = "")
