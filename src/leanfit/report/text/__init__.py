"""Write the sentences that the page, the terminal and the text for a paper share."""
