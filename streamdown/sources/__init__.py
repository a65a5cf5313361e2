"""Reading a document from wherever the caller has it."""
