"""The methods and the results of a study are written here for a paper."""
