"""Reading the pages of WARC archives. Importing a module of this package needs FastWARC."""
