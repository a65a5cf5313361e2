"""What every stage stands on: byte scans, spans, the meter, and the classing of failures."""
