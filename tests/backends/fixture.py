"""Saved plans that every later version must open, each beside its rows and what it gave for them.

After adding an operation, a reader or a format version, `PYTHONPATH=tests python -m backends.fixture` adds one more.
It never writes over those that are there. Only those of a format that is not yet released may be deleted.
"""

from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from encoders.cases import as_array
from export.plans import crossed_target, everything, messy

from encadvisor import EncodingTransformer, make_encoder
from encadvisor.backends.saved.document import FORMAT_VERSION
from encadvisor.encoders import Field
from encadvisor.export.saved import save
from encadvisor.reading.dates.moments import DateReader, WhichSentinel
from encadvisor.reading.numbers.amounts import AmountReader, WhichSentinelAmount

FOLDER = Path(__file__).with_name("saved")


def read_rows(plan: Path) -> pd.DataFrame:
    return pd.read_csv(plan.with_suffix(".csv"), dtype={"weight": object, "lap": object})


def _with_other_readers(frame: pd.DataFrame) -> pd.DataFrame:
    """With columns for the readers that `everything` lacks."""
    return frame.assign(
        ends=np.resize(np.array(["2024-03-01", "9999-12-31", None]), len(frame)),
        sold=np.resize(np.array(["Sold 12 times", "Sold -9 times", None]), len(frame)),
        wait=pd.to_timedelta(frame.index, unit="h"),
        stock=frame.index * 10**8,
        quarter=pd.period_range("2000", periods=len(frame), freq="Q"),
        key=frame.index.map("{:05d}".format),
    )


def write() -> None:
    FOLDER.mkdir(exist_ok=True)
    stems = (f"format-{FORMAT_VERSION}" + (f"-{number}" if number > 1 else "") for number in count(1))
    plan = next(path for stem in stems if not (path := FOLDER / f"{stem}.encadvisor").exists())
    training = _with_other_readers(messy(120))
    steps = [*everything(training).transformers, ("stored", make_encoder("number"), ["wait", "stock", "quarter"])]
    ends = DateReader(sentinels=(pd.Timestamp("9999-12-31").timestamp(),))
    fields = [Field("ends", ends), Field("ends", WhichSentinel(ends), "placeholder")]
    sold = AmountReader(sentinels=(-9.0,), within=r"^Sold (-?[0-9]+) times$")
    fields += [Field("sold", sold), Field("sold", WhichSentinelAmount(sold), "placeholder")]
    steps.append(("ends", make_encoder("number", fields=fields), ["ends", "sold"]))
    steps += [("key", make_encoder("count"), ["key"]), ("as_it_is", "passthrough", ["amount"])]
    transformer = EncodingTransformer(steps, as_new=True).fit(training, crossed_target(training, "binary"))
    save(transformer, plan)
    new = _with_other_readers(messy(12, seed=5))
    new.loc[:2, ["shop", "colour", "fit", "weight"]] = ["fir-k", "Blue", "m", "2 KG"]
    new.loc[3, "region"] = " HILL"
    pd.concat([training[:8], new]).to_csv(plan.with_suffix(".csv"), index=False)
    names, values = transformer.get_feature_names_out().astype(str), as_array(transformer.transform(read_rows(plan)))
    np.savez_compressed(plan.with_suffix(".npz"), names=names, values=values)


if __name__ == "__main__":
    write()
