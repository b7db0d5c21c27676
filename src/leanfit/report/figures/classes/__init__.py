"""These figures judge the predicted probabilities of three or more classes."""
