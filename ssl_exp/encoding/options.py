"""The options of the `encoder` group. Each of ours adjusts the data set's own encoder."""

import warnings
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator, clone

from ssl_exp.components import bind, build
from ssl_exp.encoding.custom import CustomEncoder
from ssl_exp.errors import InputError
from ssl_exp.settings import Settings

AUTO, WORDS, EMBEDDING, PLAIN = (
    f"{__name__}.{name}" for name in ("auto", "words", "embedding", "plain")
)


def auto(default: BaseEstimator, model: str | None = None, digest: str | None = None) -> Any:
    return clone(default).set_params(model=model, digest=digest)


def words(default: BaseEstimator) -> Any:
    return clone(default)


def embedding(default: BaseEstimator, model: str | None = None, digest: str | None = None) -> Any:
    return auto(default, model, digest).set_params(words=False)


def plain(default: BaseEstimator) -> Any:
    if "scale" not in default.get_params():
        name = type(default).__name__
        raise InputError(
            f"encoder=plain does not apply: this data set has its own encoder, {name}."
        )
    return clone(default).set_params(scale=False)


class Settled(NamedTuple):
    """Encoder settings that mean the same on any machine and at any later time.

    `notice` is empty unless the text model cannot be had, and `words` took the place of `auto`.
    """

    settings: Settings
    notice: str = ""


def settle_encoder(default: BaseEstimator, settings: Settings) -> Settled:
    """Fetch and pin the text model, if the data set, whose own encoder is `default`, has text."""
    target = settings.get("_target_")
    if target in (AUTO, WORDS, EMBEDDING) and not getattr(default, "text_columns", None):
        return Settled({})
    if target not in (AUTO, EMBEDDING) or settings.get("digest"):
        return Settled(settings)
    from ssl_exp.encoding.text_model import DEFAULT_MODEL, ModelUnavailable, find_model

    try:
        model = find_model(str(settings.get("model") or DEFAULT_MODEL))
    except ModelUnavailable as error:
        advice = "encoder.model can name a folder with a copy of it."
        if target == EMBEDDING:
            raise InputError(f"{error} {advice} encoder=words needs no model.") from error
        return Settled({"_target_": WORDS}, f"{error} Going on with encoder=words; {advice}")
    return Settled({**settings, "model": model.name, "digest": model.digest})


def embed_ahead(default: BaseEstimator, settings: Settings, features: Any) -> None:
    """Fill the cache for settled `settings`, so that workers do not each embed the same texts."""
    if settings.get("_target_") in (AUTO, EMBEDDING):
        from ssl_exp.encoding.embedding import embed

        texts = (text for name in default.text_columns for text in features[name])
        embed(texts, settings["model"], settings["digest"])


def new_encoder(default: BaseEstimator, settings: Settings, seed: int) -> BaseEstimator:
    """The unfitted encoder that `settings` ask for, where the data set's own is `default`."""
    settings, notice = settle_encoder(default, settings)
    if notice:
        warnings.warn(notice, stacklevel=2)
    if not settings:
        return clone(default)
    if settings["_target_"] in (AUTO, WORDS, EMBEDDING, PLAIN):
        return bind(settings, seed)(default)
    base = plain(default) if "scale" in default.get_params() else clone(default)
    return CustomEncoder(build(settings, seed), base)
