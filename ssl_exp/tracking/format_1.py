"""Reading the models of release 0.1.0, which are skops files that name classes by import path."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

from ssl_exp.tracking.format_2 import restored
from ssl_exp.tracking.saved_names import declared_as, trusted

SCHEMA = "schema.json"


class Declared:
    """Stands in for a class of ours: skops calls it with that class's name and attributes."""

    def __new__(cls, name: str, state: Any) -> Any:
        return restored(trusted([name])[name], state)


def load(path: Path) -> Any:
    import skops.io

    content = io.BytesIO()
    with zipfile.ZipFile(path) as stored, zipfile.ZipFile(content, "w") as changed:
        for name in stored.namelist():
            member = stored.read(name)
            if name == SCHEMA:
                member = json.dumps(json.loads(member, object_hook=_by_declared_name)).encode()
            changed.writestr(name, member)
    named = skops.io.get_untrusted_types(data=content.getvalue())
    trusted(name for name in named if name != f"{__name__}.Declared")
    parts = skops.io.loads(content.getvalue(), trusted=named)
    state = {name: parts[name] for name in ("encoder", "classifier", "curve")}
    return Declared("Predictor", state | {"classes": tuple(parts["classes"])})


def _by_declared_name(node: dict[str, Any]) -> dict[str, Any]:
    """A class's declared name is the one that it had in that release."""
    is_ours = node.get("__loader__") == "ObjectNode" and node["__module__"].startswith("ssl_exp.")
    if not is_ours or declared_as(node["__class__"]) is None:
        return node
    name = _node("JsonNode", "builtins", "str", json.dumps(node["__class__"]))
    arguments = _node("TupleNode", "builtins", "tuple", [name, node["content"]])
    return node | _node("ConstructorFromReduceNode", __name__, "Declared", arguments)


def _node(loader: str, module: str, kind: str, content: Any) -> dict[str, Any]:
    return {"__loader__": loader, "__module__": module, "__class__": kind, "content": content}
