"""How good are the models, and how often is the check right?"""
