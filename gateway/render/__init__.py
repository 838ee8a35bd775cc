"""How a report is set out, decided once for the page, Markdown, Word and spreadsheets."""
