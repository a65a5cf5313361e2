"""What every stage stands on: byte scans, spans, kinds of character, and the meter."""
