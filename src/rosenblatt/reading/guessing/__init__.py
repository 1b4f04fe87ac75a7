"""What a file does not declare: its layout, its header and the roles of its columns."""
