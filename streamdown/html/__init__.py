"""What is known of HTML: tags, attributes, CSS, visibility, and the names that sites use."""
