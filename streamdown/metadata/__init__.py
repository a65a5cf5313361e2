"""What a page says about itself: collected while parsing, resolved when it is asked for."""
