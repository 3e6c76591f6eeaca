"""A saved plan that every later version must open, beside its rows and what it gave for them.

`PYTHONPATH=tests python -m export.fixture` writes the files of the current format version.
Once a version is released, its files are never written again.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from encoders.cases import as_array
from export.plans import everything, messy

from encadvisor.export.saved.plan import FORMAT_VERSION, save

FOLDER = Path(__file__).with_name("saved")


def read_rows(plan: Path) -> pd.DataFrame:
    return pd.read_csv(plan.with_suffix(".csv"), dtype={"weight": object, "lap": object})


def write() -> None:
    FOLDER.mkdir(exist_ok=True)
    plan, training = FOLDER / f"format-{FORMAT_VERSION}.encadvisor", messy(120)
    transformer = everything(training)
    save(transformer, plan)
    new = messy(12, seed=5)
    new.loc[:2, ["shop", "colour", "fit", "weight"]] = ["fir-k", "Blue", "m", "2 KG"]
    pd.concat([training[:8], new]).to_csv(plan.with_suffix(".csv"), index=False)
    names, values = transformer.get_feature_names_out().astype(str), as_array(transformer.transform(read_rows(plan)))
    np.savez_compressed(plan.with_suffix(".npz"), names=names, values=values)


if __name__ == "__main__":
    write()
