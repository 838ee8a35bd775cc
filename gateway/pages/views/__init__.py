"""One module for each part of the site, listing its `PAGES` and any `OPEN_PAGES`."""
