"""Words by the million, in compiled code: cells as bytes, the tokeniser, and lexicons."""
