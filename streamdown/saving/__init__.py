"""Writing results, in the ways that the command and batch jobs share."""
