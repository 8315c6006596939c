"""Self-contained HTML pages: one file, no script, nothing fetched."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

TEMPLATES = Path(__file__).parent / "templates"


def render(template: Path, **context: Any) -> str:
    """Fill in a template, escaping every value.

    The template may lie in any folder. It extends "page.html", whose blocks are `title` and
    `body`, and shows a plot with `{{ png | image("what it shows") }}`.
    """
    environment = Environment(
        loader=FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["image"] = _image
    return environment.get_template(template.name).render(context)


def _image(png: bytes, description: str) -> Markup:
    # Shown smaller than the width in its header, the plot is sharp on dense screens.
    tag = Markup('<img alt="{}" width="{}" src="data:image/png;base64,{}">')
    pixels = int.from_bytes(png[16:20], "big")
    return tag.format(description, pixels * 2 // 3, base64.b64encode(png).decode())
