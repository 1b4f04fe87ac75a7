"""Results as people see them: tables, plots, the HTML page."""
