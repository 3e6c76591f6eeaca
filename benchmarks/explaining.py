"""CPU seconds of `Advice.contributions`, beside a booster's own TreeSHAP: `python -m benchmarks.explaining`."""

from time import process_time

import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

from encadvisor import advise
from encadvisor.attribution.learners import Learner
from encadvisor.demo import demo_table

SIZES = (1, 1000, 10_000)
MODELS = (
    LogisticRegression(),
    LGBMClassifier(n_jobs=1, verbose=-1),
    XGBClassifier(n_jobs=1),
    CatBoostClassifier(iterations=100, thread_count=1, verbose=0, allow_writing_files=False),
    HistGradientBoostingClassifier(),
)


def seconds(function, rows) -> float:
    started = process_time()
    function(rows)
    return process_time() - started


def main() -> None:
    table, found = demo_table(3000 + max(SIZES)), {}
    train, new = table[:3000], table[3000:]
    for model in MODELS:
        advice = advise(train, "churned", model, n_trials=0, progress=False)
        learner = Learner.inside(advice.pipeline[-1])
        sizes = SIZES if learner.is_booster or learner.is_linear else SIZES[:-1]
        times = found[type(model).__name__] = {size: seconds(advice.contributions, new[:size]) for size in sizes}
        if learner.is_booster:
            times["TreeSHAP alone"] = seconds(learner.tree_shap, advice.transformer.serving(True).transform(new))
    print(pd.DataFrame(found).T.round(2).to_string())


if __name__ == "__main__":
    main()
