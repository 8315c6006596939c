"""task=predict: a saved model's labels for the rows of a file or a DataFrame."""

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
MOST_LISTED = 10


def main(request: Request) -> pd.DataFrame:
    """The rows, with `predicted_label` and `confidence`. A DataFrame needs no `output`."""
    config, console = request.single(), Console()
    dataset = config["dataset"]
    if config["model"] is None:
        raise InputError("Name the model: model=<run id or URI>, as task=label prints it.")
    path, table = as_path(dataset.get("path")), request.table
    if path is None and table is None:
        raise InputError("Name the file of new rows: dataset=file dataset.path=FILE.")
    form = Form(**{field.name: dataset.get(field.name) for field in dataclasses.fields(Form)})
    is_written = table is None or config["output"] is not None
    folder = output_folder(config["output"], [PREDICTIONS], path) if is_written else None

    predictor = fetch_predictor(str(config["model"]), config["tracking"])
    sheet, features, notes = predictor.read(path or table, form)
    console.say("\n".join(notes))
    with threadpool_limits(1):
        results = predictor.predict(features)
    as_typed = with_results(sheet.cells, results)
    counts = results["predicted_label"].value_counts()
    listed = ", ".join(f"{count:,} {name!r}" for name, count in counts[:MOST_LISTED].items())
    listed += f", ... ({len(counts)} classes)" * (len(counts) > MOST_LISTED)
    if folder is None:
        console.say(f"Predicted: {listed}.")
    elif config["dry_run"]:
        console.say(f"dry_run: {listed}; nothing was written.")
    else:
        with replacing(folder, [PREDICTIONS], "predict", console.say):
            write_csv(as_typed, folder / PREDICTIONS)
        console.say(f"{folder / PREDICTIONS}: {listed}.")
    if table is None:
        return as_typed
    own = table.rename(columns={name: f"{name} (input)" for name in results})
    return own.assign(**results.set_axis(table.index))
