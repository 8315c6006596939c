"""From a table of results to statistics, plots and a page."""
