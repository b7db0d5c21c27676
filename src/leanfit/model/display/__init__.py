"""A model written out for people: as an equation, a card of points or a scorecard."""
