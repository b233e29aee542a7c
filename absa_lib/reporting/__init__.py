"""The report on a file of predictions: themes, their tables, and the page or workbook."""
