"""These figures compare the methods and show how they work. The model needs none of them."""
