"""Reading elements as a browser would show them: from events to a `Flow`."""
