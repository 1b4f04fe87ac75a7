"""LIBSVM files. The compiled parser has a folder to itself, as its cache watches the folder."""
