"""A file per plot. `style.as_png` and `style.as_files` draw them in the one style."""
