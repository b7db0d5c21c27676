# Deal the rows into five folds, numbered from 0, that hold the values of y in proportion.
stratified_folds <- function(y) {
  fold <- integer(length(y))
  fold[order(y, runif(length(y)))] <- seq_along(y) %% 5
  fold
}
