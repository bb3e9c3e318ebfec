"""The report of a run or a study: figures, tables and one page."""
