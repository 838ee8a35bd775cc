"""The report as a Word file. Importing this package's modules loads python-docx."""
