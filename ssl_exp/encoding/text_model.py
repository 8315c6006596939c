"""A pretrained sentence-embedding model: finding its files, and running it with ONNX Runtime."""

import functools
import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import xxhash
from numpy.typing import NDArray

from ssl_exp.arrays import Rows
from ssl_exp.encoding.progress import DownloadBar
from ssl_exp.errors import InputError, first_line

#: Not quantized: a quantized model's vectors differ from one kind of processor to the next.
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"
#: The first of these that a model has is used.
WEIGHTS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
FILES = (POOLING, TOKENIZER, *WEIGHTS)
NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
MAX_TOKENS = 256
TOKENS_OF_A_BATCH = 512


class ModelUnavailable(InputError):
    """The hub cannot be reached, or does not hand out the model."""


@dataclass(frozen=True)
class TextModel:
    """`name` is an absolute folder, or `owner/model@commit`; `digest` stands for the content."""

    name: str
    digest: str
    folder: Path

    def embed(self, texts: list[str]) -> Iterator[tuple[Rows, NDArray[np.float32]]]:
        """Batch by batch, positions in `texts` and their vectors, of unit length.

        A batch holds texts of one length, so nothing is padded, and it runs on one thread. A text's
        vector thus depends neither on the other texts nor on the number of cores.
        """
        from joblib import cpu_count
        from tokenizers import Truncation

        tokenizer, session, is_quantized = _opened(self)
        limits = {"padding": None, "truncation": Truncation(max_length=MAX_TOKENS)}
        tokens = [np.int32(tokenizer.encode(t[: 20 * MAX_TOKENS], **limits).ids) for t in texts]
        # Dynamic quantization scales by the largest value in the whole batch.
        batches = _batches(
            np.array([ids.size for ids in tokens]), 0 if is_quantized else TOKENS_OF_A_BATCH
        )
        pooling = self.folder / POOLING
        first = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")

        def run(positions: Rows) -> tuple[Rows, NDArray[np.float32]]:
            ids = np.array([tokens[position] for position in positions], np.int64)
            known = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
            inputs = {given.name: known.get(given.name, 0 * ids) for given in session.get_inputs()}
            vectors = session.run(None, inputs)[0]
            if vectors.ndim == 3:
                vectors = vectors[:, 0] if first else vectors.mean(axis=1)
            return positions, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

        threads = os.environ.get("OMP_NUM_THREADS", "")
        with ThreadPoolExecutor(int(threads) or 1 if threads.isdecimal() else cpu_count()) as pool:
            yield from pool.map(run, batches)


def _batches(lengths: Rows, most_tokens: int) -> Iterator[Rows]:
    """Positions of texts of one length. Lengths come unsorted, so that progress is steady."""
    for length in dict.fromkeys(lengths):
        positions, size = np.flatnonzero(lengths == length), max(1, most_tokens // length)
        yield from np.split(positions, range(size, len(positions), size))


def find_model(name: str) -> TextModel:
    """The model in a folder, or `owner/model[@revision]` of the Hugging Face Hub.

    The hub is asked only for a model that is not yet on this machine.
    """
    folder = Path(name).expanduser()
    if folder.is_dir():
        folder = folder.resolve()
        name = str(folder)
    elif folder.exists() or name.startswith((".", "~")) or len(folder.parts) != 2 or folder.anchor:
        raise InputError(f"The text model {name} is no folder, and no name such as owner/model.")
    else:
        repository, _, revision = name.partition("@")
        folder = _from_hub(repository, revision or "main")
        name = f"{repository}@{folder.name}"
    if not (files := _needed([file for file in FILES if (folder / file).is_file()])):
        raise _not_onnx(name)
    stamps = tuple((folder / file, (folder / file).stat().st_mtime_ns) for file in files)
    return TextModel(name, _digest(stamps), folder)


def _needed(present: list[str]) -> list[str]:
    """The files to use, the weights last; none if one is lacking."""
    weights = [file for file in WEIGHTS if file in present][:1]
    others = [file for file in (POOLING, TOKENIZER) if file in present]
    return others + weights if weights and TOKENIZER in present else []


def _not_onnx(name: str) -> InputError:
    return InputError(
        f"The text model {name} needs the files {TOKENIZER} and {WEIGHTS[0]} or {WEIGHTS[1]}. "
        "Name an ONNX export of it with encoder.model."
    )


def _from_hub(repository: str, revision: str) -> Path:
    import huggingface_hub as hub

    try:
        paths = {f: hub.try_to_load_from_cache(repository, f, revision=revision) for f in FILES}
        if not _needed([file for file in paths if isinstance(paths[file], str)]):
            paths = _download(hub, repository, revision)
    except Exception as error:  # the hub's client, its HTTP library and its Rust part share no base
        reason = first_line(error).rstrip(".") or type(error).__name__
        raise ModelUnavailable(f"The text model {repository} cannot be had ({reason}).") from error
    if not paths:
        raise _not_onnx(repository)
    return Path(str(paths[TOKENIZER])).parent


def _download(hub: Any, repository: str, revision: str) -> dict[str, Any]:
    with patch.object(hub.constants, "HF_HUB_DISABLE_TELEMETRY", True):
        # Unlike a download, this is not tried again and again where there is no network.
        wait = hub.constants.HF_HUB_ETAG_TIMEOUT
        listed = hub.model_info(repository, revision=revision, timeout=wait).siblings
        return {
            file: hub.hf_hub_download(repository, file, revision=revision, tqdm_class=DownloadBar)
            for file in _needed([sibling.rfilename for sibling in listed])
        }


@functools.cache
def _digest(stamps: tuple[tuple[Path, int], ...]) -> str:
    digest = xxhash.xxh3_128()
    for path, _ in stamps:
        digest.update(path.read_bytes())
    return digest.hexdigest()


@functools.lru_cache(maxsize=1)
def _opened(model: TextModel) -> tuple[Any, Any, bool]:
    """The tokenizer, the session, and whether the model is quantized dynamically."""
    from tokenizers import Tokenizer

    weights = next(model.folder / file for file in WEIGHTS if (model.folder / file).is_file())
    try:
        session = _session(weights)
        tokenizer = Tokenizer.from_file(model.folder / TOKENIZER).compile()
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        message = f"The text model in {model.folder} cannot be opened: {first_line(error)}"
        raise InputError(message) from error
    return tokenizer, session, b"DynamicQuantize" in weights.read_bytes()


def _session(weights: Path) -> Any:
    """ONNX Runtime reports its use to Microsoft, unless a variable is set while it starts."""
    was_set = NO_TELEMETRY in os.environ
    os.environ.setdefault(NO_TELEMETRY, "1")
    try:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # Windows has a channel of its own
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    finally:
        if not was_set:
            os.environ.pop(NO_TELEMETRY, None)
