"""Reading overrides in Hydra's grammar, with names and paths kept as they were typed."""

import functools
import math
import re
from dataclasses import dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import (
    Glob,
    IntervalSweep,
    Override,
    Quote,
    QuotedString,
    RangeSweep,
    Transformer,
)
from hydra.errors import HydraException

from ssl_exp.config.composer import NUMBER_GROUPS, Composer
from ssl_exp.config.overrides import Assignment
from ssl_exp.errors import InputError, first_line
from ssl_exp.settings import Settings

#: A sweep's plan takes about 4 kB for each combination.
MOST_COMBINATIONS = 500_000
#: Keys whose value is text, whatever it looks like.
TEXT_KEYS = re.compile(
    r"output|answers|run|(encoder\.)?model|compare|scheduler|tracking\.\w+|dataset\.(\w*path|splits)"
)
#: Keys that name columns, sheets or classes. A plain whole number may be a position.
NAME_KEYS = re.compile(
    r"new_classes|dataset\.(target|positive|drop|text|keep|unlabeled|group|table|hide_along)"
)
_TOKEN = re.compile(r"""\s*(?:'.*?(?<!\\)'|".*?(?<!\\)"|((?:\$\{[^}]*\}|\\,|[^,\[\]()])+))""")
_SWEEPER_PARAM = re.compile(r"\+*hydra\.sweeper\.params\.([^=]+)=(['\"]?)(.*)\2", re.DOTALL)
_parser = functools.cache(OverridesParser.create)


@dataclass(frozen=True, eq=False)
class Axis:
    """An override, with an Assignment for each of its values.

    `bounds` is set for a `range` or an `interval`, as in a search space. An interval's only
    Assignment is its middle.
    """

    text: str
    settings: list[Assignment]
    bounds: Settings | None = None
    is_interval: bool = False

    @property
    def key(self) -> str:
        return self.settings[0].key

    @property
    def is_swept(self) -> bool:
        return self.is_interval or len(self.settings) > 1


def read_axes(texts: tuple[str, ...], hydra: Composer) -> list[Axis]:
    """`+hydra.sweeper.params.KEY=VALUES` is `KEY=VALUES`, unless another override has that key."""
    found = [_SWEEPER_PARAM.fullmatch(text) for text in texts]
    ordered = [f"{match[1]}={match[3]}" for match in found if match]
    ordered += [text for text, match in zip(texts, found, strict=True) if not match]
    return [read_axis(text, hydra) for text in ordered]


def read_axis(text: str, hydra: Composer) -> Axis:
    override = _parse(text)
    sweep, key = override.value(), override.get_key_element()
    if isinstance(sweep, IntervalSweep | RangeSweep):
        return _numbers(text, override, sweep)
    if isinstance(sweep, Glob):
        texts = [f"{key}={name}" for name in sweep.filter(hydra.options(override.key_or_group))]
    elif override.is_sweep_override():
        texts = [f"{key}={value}" for value in override.sweep_iterator(Transformer.str)]
    else:
        return Axis(text, [_setting(override, sweep, text)])
    if not texts:
        raise InputError(f"{text} has no values.")
    return Axis(text, [_setting(override, _parse(one).value(), one) for one in texts])


def check_combinations(count: float, what: str) -> None:
    if count > MOST_COMBINATIONS:
        raise InputError(
            f"{what} has {count:,.0f} combinations, and the limit is {MOST_COMBINATIONS:,}. "
            "Split it into several commands, or search it with hydra/sweeper=optuna."
        )


def for_hydra(text: str) -> str:
    """The override with the quotes that Hydra's own entry point needs."""
    return str(_parse(text).input_line)


def _numbers(text: str, override: Override, sweep: Any) -> Axis:
    if unknown := sweep.tags - {"log"}:
        raise InputError(f"{text}: the only tag is log, not {min(unknown)}.")
    log = "log" in sweep.tags
    if is_interval := override.is_interval_sweep():
        low, high = sweep.start, sweep.end
        if not (0 if log else -math.inf) < low < high < math.inf:
            raise InputError(f"{text} must run from low to high{', above 0' * log}.")
        values = [type(low)(math.sqrt(low * high) if log else (low + high) / 2)]
        bounds = {"low": low, "high": high, "log": log}
    else:
        check_combinations((sweep.stop - sweep.start) / sweep.step if sweep.step else 0, text)
        steps: Any = override.sweep_iterator() if sweep.step else []
        # Steps of 0.1 add up to 0.30000000000000004, which would be another run than 0.3.
        if not (values := [round(step, 12) for step in steps]):
            raise InputError(f"{text} has no values.")
        bounds = {"low": min(values), "high": max(values), "log": log, "step": abs(sweep.step)}
    key = override.get_key_element()
    settings = [_setting(override, value, f"{key}={value}") for value in values]
    return Axis(text, settings, bounds, is_interval)


def _setting(override: Override, value: Any, text: str) -> Assignment:
    key = override.key_or_group
    if key.removesuffix(".value") in NUMBER_GROUPS:
        key = key.removesuffix(".value")
    if isinstance(value, int | float) and TEXT_KEYS.fullmatch(key):
        value = str(value)
    return Assignment(key, override.type, value, text)


def _parse(text: str) -> Override:
    """What Hydra's grammar would change or has no place for, such as accents, is read as quoted."""
    key, equals, value = text.partition("=")
    if not equals and not key.startswith("~"):
        raise InputError(f"{text!r} is not key=value. Put quotes around a value with spaces.")
    readings = [text]
    if value and not re.search(r"(?<!\$)\{", value):
        quote = functools.partial(_protected, key.lstrip("+~"))
        readings = [f"{key}={_TOKEN.sub(quote, value)}"]
        if value[0] not in "['\"" and "," not in value and "${" not in value:
            readings.append(f"{key}={_quoted(value)}")
    for reading in readings:
        try:
            return _parser().parse_overrides([reading])[0]
        except HydraException as error:
            cause = first_line(error)
    raise InputError(
        f"{text!r} cannot be read as key=value ({cause}). Put a value "
        "with commas or brackets in inner quotes: \"dataset.path='a, b.csv'\"."
    )


def _protected(key: str, match: re.Match[str]) -> str:
    token = (match[1] or "").strip()
    is_text = TEXT_KEYS.fullmatch(key)
    needs_quotes = not token.isascii()
    if is_text or NAME_KEYS.fullmatch(key):
        needs_quotes |= "\\" in token or _is_respelled(token, flags_too=bool(is_text))
    return _quoted(token.replace("\\,", ",")) if needs_quotes else match[0]


def _is_respelled(token: str, flags_too: bool) -> bool:
    """Whether the value that Hydra reads, such as 1.1 for `1.10`, is written in another way."""
    try:
        return str(float(token)) != token and not re.fullmatch(r"-?[1-9]\d*|0", token)
    except ValueError:
        return flags_too and token != "null" and token.lower() in ("true", "false", "null")


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()
