"""What a model records of its training rows, although its predictions do not need it."""
