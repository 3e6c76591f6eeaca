"""Each form of a number or a time predicts, and gives the same outputs in a saved file, in SQL, in ONNX and in code."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import quick
from export.engines import assert_sql_agrees
from export.runtime import assert_onnx_agrees

from encadvisor import load

STEPS = np.random.default_rng(0).integers(1, 600, size=400)
MOMENTS = pd.Timestamp("2021-01-01") + pd.to_timedelta(STEPS * 25, unit="h")
IS_CODE, IS_GAP = np.arange(400) % 5 == 0, np.arange(400) % 10 == 1
COLUMNS = {
    "sold": ([f"Sold {step * 7:,} times" for step in STEPS], STEPS),
    "dauer": ([f"{step // 60} Std. {step % 60} Min." for step in STEPS], STEPS),
    "sent": (MOMENTS.strftime("%a %b %d %Y %H:%M:%S GMT+0530 (India Standard Time)"), STEPS),
    "form": (MOMENTS.strftime("%Y/%m/%d %I:%M:%S %p GMT+8"), STEPS),
    "joined": (np.where(IS_CODE, MOMENTS.strftime("%b %d, %Y"), MOMENTS.strftime("%d/%m/%Y")), STEPS),
    "paid_date": (STEPS + 44_000, STEPS),
    "created_at": (np.where(np.arange(400) == 3, 0, STEPS * 90_000 + 1_600_000_000), STEPS),
    "reading": (
        np.select([IS_CODE, IS_GAP], [-200, np.nan], STEPS / 70),
        np.select([IS_CODE, IS_GAP], [0, 700], STEPS),
    ),
    "month": (np.where(IS_CODE, 99, STEPS % 12 + 1), np.where(IS_CODE, 0, np.sin(STEPS % 12 / 2))),
    "batch": ([f"K{step % 6}" for step in STEPS], STEPS % 6),
    "store": ([f"Store {step % 20}" for step in STEPS], STEPS % 20),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_interface_reads_it_alike(engine, name, tmp_path):
    values, target = COLUMNS[name]
    rows = pd.DataFrame({name: values, "y": target + np.linspace(0, 1e-3, 400)})
    advice = quick(rows[:300], portable=True)
    assert advice.pipeline.score(rows[300:], rows["y"][300:]) > 0.95
    advice.save(tmp_path / "plan")
    later = rows[[name]][300:]
    assert_sql_agrees(engine, load(tmp_path / "plan", as_new=True), later)
    assert_onnx_agrees(advice.transformer, later)
    script = {}
    exec(advice.to_python(), script)
    refitted = script["transformer"].fit(rows[[name]][:300], rows["y"][:300])
    np.testing.assert_allclose(refitted.transform(later), advice.transformer.transform(later), atol=1e-6)
