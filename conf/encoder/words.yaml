# As auto, with text as words and character trigrams alone. Nothing is downloaded.
_target_: ssl_exp.encoding.options.words
