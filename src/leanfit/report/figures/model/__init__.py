"""These figures draw the final models: what they need, and what each variable does."""
