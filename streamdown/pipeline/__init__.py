"""The stages of one conversion, wired together and guarded. Does no I/O."""
