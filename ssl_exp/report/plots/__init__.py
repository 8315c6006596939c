"""A file per plot. Each public function returns a PNG."""
