# Scaled numbers, one-hot categories, and text as an embedding beside its words.
_target_: ssl_exp.encoding.options.auto
# A folder, or owner/model on the Hugging Face Hub. Unset: all-MiniLM-L6-v2.
model: null
