"""CSS selectors, matched on the stack of open elements."""
