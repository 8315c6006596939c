# As auto, with text as its embedding alone.
_target_: ssl_exp.encoding.options.embedding
model: null
