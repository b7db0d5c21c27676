# Run a nested Cox lasso study on glmnet, as a fluent R user would write it.
# The arguments and the output are those of cox_study.py, less the name of the peer.
source("glmnet_fit.R")
source("folds.R")
arguments <- commandArgs(trailingOnly = TRUE)
lasso <- lasso_fitter("cox", arguments[3], as.numeric(arguments[4]))
numbers <- function(name) {
  file <- file.path(arguments[1], name)
  readBin(file, "double", file.size(file) / 8)
}
y <- matrix(numbers("y"), ncol = 2, dimnames = list(NULL, c("time", "status")))
x <- matrix(numbers("x"), nrow(y))
grid <- numbers("lambdas")

# Score every column of `linear`. Times fall, so each risk set is a cumulative sum.
partial_likelihoods <- function(rows, linear) {
  drop(y[rows, "status"] %*% (linear - log(apply(exp(linear), 2, cumsum))))
}

fit_and_predict <- function(train, test, lambdas) {
  x[test, ] %*% as.matrix(lasso(x[train, ], y[train, ], lambdas)$beta)
}

one_repeat <- function(...) {
  outer <- stratified_folds(y[, "status"])
  held_out <- numeric(nrow(y))
  for (fold in 0:4) {
    train <- which(outer != fold)
    inner <- stratified_folds(y[train, "status"])
    score <- rowSums(sapply(0:4, function(part) {
      scored <- train[inner == part]
      partial_likelihoods(scored, fit_and_predict(train[inner != part], scored, grid))
    }))
    held_out[outer == fold] <- fit_and_predict(train, outer == fold, grid[which.max(score)])
  }
  survival::concordancefit(survival::Surv(y[, 1], y[, 2]), held_out, reverse = TRUE)$concordance
}

invisible(loadNamespace("survival"))
set.seed(42)
started <- proc.time()[["elapsed"]]
scores <- sapply(seq_len(as.integer(arguments[2])), one_repeat)
cat(proc.time()[["elapsed"]] - started, mean(scores), "\n")
