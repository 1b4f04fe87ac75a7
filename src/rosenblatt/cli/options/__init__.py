"""The options of each command. They import little, so help and usage errors come at once."""
