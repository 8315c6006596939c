"""Speed and quality figures, each beside its own baseline. Run them with scripts/benchmark."""
