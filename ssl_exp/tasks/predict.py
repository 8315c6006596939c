"""task=predict: a saved model's labels for the rows of a file."""

import dataclasses

import pandas as pd
from threadpoolctl import threadpool_limits

from ssl_exp.config.request import Request
from ssl_exp.console import Console
from ssl_exp.errors import InputError
from ssl_exp.io.output import as_path, output_folder, replacing
from ssl_exp.io.sheet import Form
from ssl_exp.io.spreadsheet import write_csv
from ssl_exp.labeling.table_rows import with_results
from ssl_exp.tracking.model_source import fetch_predictor

PREDICTIONS = "predictions.csv"


def main(request: Request) -> pd.DataFrame:
    """The rows as typed, with `predicted_label` and `confidence`."""
    config, console = request.single(), Console()
    dataset = config["dataset"]
    if config["model"] is None:
        raise InputError("Name the model: model=<run id or URI>, as task=label prints it.")
    if (path := as_path(dataset.get("path"))) is None:
        raise InputError("Name the file of new rows: dataset=file dataset.path=FILE.")
    form = Form(**{field.name: dataset.get(field.name) for field in dataclasses.fields(Form)})
    folder = output_folder(config["output"], [PREDICTIONS], path)

    predictor = fetch_predictor(_as_typed(request, config["model"]), config["tracking"])
    sheet, features, notes = predictor.read(path, form)
    console.say("\n".join(notes))
    with threadpool_limits(1):
        results = predictor.predict(features)
    predictions = with_results(sheet.cells, results)
    counts = results["predicted_label"].value_counts()
    listed = ", ".join(f"{count:,} {name!r}" for name, count in counts.items())
    if config["dry_run"]:
        console.say(f"dry_run: {listed}; nothing was written.")
        return predictions
    with replacing(folder, [PREDICTIONS], "predict", console.say):
        write_csv(predictions, folder / PREDICTIONS)
    console.say(f"{folder / PREDICTIONS}: {listed}.")
    return predictions


def _as_typed(request: Request, model: object) -> str:
    """Hydra reads a run id of digits, or of digits around one e, as a number."""
    typed = [text.partition("=")[2] for text in request.overrides if text.startswith("model=")]
    return str(model) if isinstance(model, str) or not typed else typed[-1]
