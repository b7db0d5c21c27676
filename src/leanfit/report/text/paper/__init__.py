"""Write the methods and the results of a study for a paper."""
