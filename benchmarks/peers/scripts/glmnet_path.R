# Time glmnet's path on request.
# Arguments: a folder with x, y, lambdas and any weights as raw doubles, and the family.
# Each line of input, "variant tolerance calls", is answered with the processor seconds per call.
# The coefficients are written to the file `coef` in that folder.
source("glmnet_fit.R")
arguments <- commandArgs(trailingOnly = TRUE)
family <- arguments[2]
within <- function(name) file.path(arguments[1], name)
doubles <- function(name) readBin(within(name), "double", file.size(within(name)) / 8)
cpu <- function() sum(proc.time()[1:2])

y <- doubles("y")
if (family == "cox") y <- matrix(y, ncol = 2, dimnames = list(NULL, c("time", "status")))
x <- matrix(doubles("x"), nrow = NROW(y))
weights <- if (file.exists(within("weights"))) doubles("weights")
lambdas <- doubles("lambdas")

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  request <- strsplit(line, " ")[[1]]
  calls <- as.integer(request[3])
  lasso <- lasso_fitter(family, request[1], as.numeric(request[2]))
  started <- cpu()
  for (call in seq_len(calls)) fit <- lasso(x, y, lambdas, weights = weights)
  spent <- cpu() - started
  beta <- if (is.list(fit$beta)) do.call(rbind, fit$beta) else fit$beta
  writeBin(as.vector(as.matrix(beta)), within("coef"))
  cat(spent / calls, "\n")
  flush(stdout())
}
