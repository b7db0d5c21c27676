# Run the classic heart study as a fluent R user would write it: whole paths, scored all at once.
# Arguments: the table, repeats, glmnet's variant and tolerance.
# It prints the seconds spent in the repeats, then each rule's held-out AUPRC.
source("glmnet_fit.R")
source("folds.R")
arguments <- commandArgs(trailingOnly = TRUE)
lasso <- lasso_fitter("binomial", arguments[3], as.numeric(arguments[4]))
grid <- 10^seq(-2.1, 0.9, length.out = 200)  # These are values of C, the inverse penalty.
tolerances <- c(0, 0.01, 0.05, 0.1)

table <- read.csv(arguments[1])
y <- table$HeartDisease
table$HeartDisease <- NULL
few <- sapply(table, function(column) length(unique(column)) <= 10)
numbers <- as.matrix(table[!few])
dummies <- model.matrix(~ ., data.frame(lapply(table[few], factor)))[, -1]

# The predictions have one column for each penalty.
fit_and_predict <- function(train, test, penalties) {
  centred <- t(numbers) - colMeans(numbers[train, ])
  x <- cbind(dummies, t(centred / sqrt(rowMeans(centred[, train]^2))))
  fit <- lasso(x[train, ], y[train], 1 / (length(train) * penalties))
  list(link = cbind(1, x[test, ]) %*% rbind(fit$a0, as.matrix(fit$beta)), size = fit$df)
}

# Score every column with one sort. Tied rows take the precision at the end of their run.
average_precision <- function(y, score) {
  rows <- nrow(score)
  ranked <- order(col(score), -score, method = "radix")
  hit <- rep(y, ncol(score))[ranked]
  precision <- (cumsum(hit) - sum(y) * (col(score) - 1)) / seq_len(rows)
  ends <- c(diff(score[ranked]) != 0, TRUE) | row(score) == rows
  run <- cumsum(c(TRUE, ends[-length(ends)]))
  colSums(matrix(hit * precision[ends][run], rows)) / sum(y)
}

one_repeat <- function(...) {
  outer <- stratified_folds(y)
  held_out <- matrix(0, length(y), length(tolerances))
  for (fold in 0:4) {
    train <- which(outer != fold)
    inner <- stratified_folds(y[train])
    score <- size <- 0
    for (part in 0:4) {
      fitted <- fit_and_predict(train[inner != part], train[inner == part], grid)
      score <- score + average_precision(y[train[inner == part]], fitted$link) / 5
      size <- size + fitted$size / 5
    }
    picks <- sapply(tolerances, function(t) which.min(ifelse(score >= max(score) * (1 - t), size, Inf)))
    needed <- sort(unique(picks))
    refitted <- fit_and_predict(train, which(outer == fold), grid[needed])
    held_out[outer == fold, ] <- refitted$link[, match(picks, needed)]
  }
  average_precision(y, held_out)
}

set.seed(42)
spent <- system.time(scores <- sapply(seq_len(as.integer(arguments[2])), one_repeat))
cat(spent[["elapsed"]], rowMeans(scores), "\n")
