"""These figures judge predicted numbers and counts."""
