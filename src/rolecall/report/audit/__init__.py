"""An audit's findings in words, as a table, in figures and as a page."""
