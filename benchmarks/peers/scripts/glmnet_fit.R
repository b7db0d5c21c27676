suppressPackageStartupMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1)  # Never end a path early.

# Make a function that fits the lasso on unscaled columns. glmnet 5 moved `thresh` to its controls.
lasso_fitter <- function(family, variant, tolerance) {
  type <- list(gaussian = "naive", binomial = "Newton")
  type[[family]] <- variant
  fit <- function(x, y, lambdas, ...) {
    glmnet(x, y, family, lambda = lambdas, standardize = FALSE, type.multinomial = "grouped",
           type.gaussian = type$gaussian, type.logistic = type$binomial, ...)
  }
  if (packageVersion("glmnet") < "5.0") {
    return(function(x, y, lambdas, ...) fit(x, y, lambdas, thresh = tolerance, maxit = 1e7, ...))
  }
  glmnet.control(thresh = tolerance, maxit = 1e7)
  fit
}
