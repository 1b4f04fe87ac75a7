"""A trace as a table, a handout, a picture and a page."""
