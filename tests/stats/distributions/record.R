# Record R's densities and tails at full precision. Run it in this folder.

cases <- list(
  norm = c(3, 2), lnorm = c(1, 0.5), t = 0.7, t = 30, f = c(3, 17), f = c(400, 900), chisq = 1,
  chisq = 5000, unif = c(-1, 3), exp = 4, gamma = c(0.3, 2), beta = c(0.5, 40), logis = c(1, 3),
  binom = c(1000, 0.3), pois = 1e6, chisq = c(4, 2.5), weibull = c(0.7, 3), geom = 0.01,
  nbinom = c(0.4, 0.002), nbinom = c(300, 0.6), hyper = c(20, 15, 18), hyper = c(4e5, 9e6, 3e4)
)
listed <- function(x) paste0("[", paste(sprintf("%.17g", x), collapse = ", "), "]")
rows <- Map(function(name, parameters) {
  at <- function(kind, x, ...) do.call(paste0(kind, name), c(list(x), parameters, list(...)))
  x <- at("q", c(1e-5, 0.02, 0.4, 0.9, 0.999))
  fields <- list(
    parameters = parameters, x = x, density = at("d", x), lower = at("p", x),
    log_upper = at("p", x, lower.tail = FALSE, log.p = TRUE)
  )
  pairs <- paste0('"', names(fields), '": ', vapply(fields, listed, ""), collapse = ", ")
  sprintf('{"name": "%s", %s}', name, pairs)
}, names(cases), cases)
writeLines(c("[", paste(rows, collapse = ",\n"), "]"), "computed_by_r.json")
