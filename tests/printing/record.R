# Record how R formats p-values: Rscript tests/printing/record.R > tests/printing/p_values.tsv
set.seed(1)
edges <- c(1e-3, 1e-4, 1e-5) %o% c(0.999, 1, 1.001)
for (digits in 1:7) for (turn in 1:40) {
  p <- sample(c(edges, 0, 0, 1, 10^-runif(9, 0, 20), round(runif(3), 2)), sample(4, 1))
  shown <- paste(format.pval(p, digits), collapse = ",")
  cat(digits, "\t", paste(sprintf("%.17g", p), collapse = ","), "\t", shown, "\n", sep = "")
}
