"""The dual form."""
