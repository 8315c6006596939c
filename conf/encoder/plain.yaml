# As words, with numbers as they are.
_target_: ssl_exp.encoding.options.plain
