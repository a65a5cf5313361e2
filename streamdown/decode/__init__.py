"""From bytes in any encoding, or text, to valid UTF-8. Binary input is refused here."""
