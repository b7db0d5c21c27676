"""These figures follow predictions through the follow-up of a time to an event."""
