"""From files and data frames to records."""
