"""What is learnt from all partitions, and that no training row sees its own target."""

import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.preprocessing import TargetEncoder

from encadvisor import EncodingTransformer, InputError, advise, load, make_encoder
from encadvisor.encoders.effects import model, shapes
from encadvisor.errors import TrainingRowsError
from encadvisor.leakage import partitions, witnesses

QUICK = {"n_trials": 0, "progress": False}
N_ROWS, N_USERS = 12_000, 1200


@pytest.fixture(autouse=True)
def small_samples(monkeypatch, tmp_path):
    monkeypatch.setattr(partitions, "ROWS_OF_A_CHUNK", 4000)
    monkeypatch.setattr(model, "ROWS_TO_TUNE_ON", 4000)
    settings = {"encadvisor.sample-rows": N_ROWS // 20, "scheduler": "synchronous", "temporary-directory": tmp_path}
    with dask.config.set(settings):
        yield


def visits(seed):
    random, taste = np.random.default_rng(seed), np.random.default_rng(99).normal(size=N_USERS)
    user, size = random.integers(N_USERS, size=N_ROWS), random.normal(size=N_ROWS)
    y = taste[user] + np.sin(size) + random.normal(size=N_ROWS)
    return pd.DataFrame(
        {
            "user": [f"{each * 7919 % 10007:x}u" for each in user],
            "region": [f"r{each % 7}" for each in user],
            "size": size,
            "till": random.integers(400, size=N_ROWS),
            "day": np.arange(N_ROWS) // 30,
            "w": random.integers(3, size=N_ROWS),
            "y": y,
            "bought": np.where(y > 0, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def df():
    return visits(0)


@pytest.fixture(scope="module")
def later():
    return visits(1)


def plan(encoder, columns=("user",), **options):
    """With `size` beside the encoder's outputs, which tells the rows apart."""
    encoder = make_encoder(encoder) if isinstance(encoder, str) else encoder
    return EncodingTransformer([("step", encoder, list(columns)), ("size", "passthrough", ["size"])], **options)


def in_parts(df):
    return dd.from_pandas(df, 6)


@pytest.mark.parametrize(
    ("encoder", "columns", "y"),
    [
        ("target", ["user"], "y"),
        ("target", ["user"], "region"),
        ("glmm", ["user"], "bought"),
        ("catboost", ["user"], "y"),
        ("count", ["user"], "y"),
        ("cross", ["user", "region"], "bought"),
        ("hierarchy", ["user", "region"], "y"),
        ("relative", ["size", "user"], "y"),
    ],
)
def test_level_tables_are_those_of_a_fit_in_memory(df, later, encoder, columns, y):
    ours, theirs = (plan(encoder, columns).fit(each, y, sample_weight="w") for each in (in_parts(df), df))
    np.testing.assert_allclose(ours.transform(later), theirs.transform(later), atol=1e-9)


def test_a_total_over_an_exposure_is_learnt_as_its_rate(df, later):
    df = df.assign(days=df["w"] + 1.0)
    ours, theirs = (plan("target").fit(each, "y", exposure="days") for each in (in_parts(df), df))
    np.testing.assert_allclose(ours.transform(later), theirs.transform(later), atol=1e-9)


def fitted_values(df, encoder, **roles):
    transformer = plan(encoder)
    return transformer.fit_transform(in_parts(df), "y", **roles).compute().iloc[:, 0]


@pytest.mark.parametrize("roles", [{}, {"groups": "till"}, {"time": "day"}, {"groups": "till", "time": "day"}])
@pytest.mark.parametrize("encoder", ["target", "effects"])
def test_no_row_sees_its_own_target_its_group_or_its_future(df, encoder, roles):
    """One target is changed. Only the prior and the shrinkage, which all rows share, may pass it on."""
    row, same_user = 6000, df["user"] == df["user"][6000]
    df = df.assign(till=df["till"].mask(same_user & (df.index % 2 == 0), df["till"][row]))
    changed = df.assign(y=df["y"].mask(df.index == row, df["y"] + 4))
    moved = (fitted_values(changed, encoder, **roles) - fitted_values(df, encoder, **roles)).abs()
    blind = df.index == row
    blind |= ("groups" in roles) & (df["till"] == df["till"][row])
    blind |= ("time" in roles) & (df["day"] <= df["day"][row])
    assert moved[blind].max() < 0.02
    if encoder == "effects" and len(roles) < 2:  # in a random order, the row may come last
        assert moved[same_user & ~blind].max() > 0.1


@pytest.mark.parametrize("encoder", ["target", "quantile", "string_target", TargetEncoder(target_type="continuous")])
def test_noise_stays_noise_in_any_part_of_the_training_table(df, encoder):
    noise = df.assign(y=np.random.default_rng(5).normal(size=N_ROWS))
    transformer = plan(make_encoder("target", smoothing=1) if encoder == "target" else encoder)
    values = transformer.fit_transform(in_parts(noise), "y").compute()
    assert np.corrcoef(values.iloc[:, 0], noise["y"])[0, 1] < 0.03
    part = noise.sample(300, random_state=0)
    np.testing.assert_allclose(transformer.transform(part.reset_index(drop=True)), values.loc[part.index])


@pytest.mark.parametrize("n_witnesses", [N_ROWS, N_ROWS // 20])
def test_training_rows_are_told_from_new_ones(df, later, monkeypatch, n_witnesses):
    monkeypatch.setattr(witnesses, "MOST_WITNESSES", n_witnesses)
    transformer = pickle.loads(pickle.dumps(plan("target").fit(in_parts(df), "y")))
    own, as_new = transformer.transform(df), transformer.serving().transform(df)
    assert (own[:, 0] != as_new[:, 0]).mean() > 0.99
    np.testing.assert_array_equal(transformer.transform(in_parts(df).repartition(npartitions=9)).compute(), own)
    np.testing.assert_array_equal(transformer.transform(later), transformer.serving().transform(later))
    mixed = transformer.transform(pd.concat([df, later]))
    np.testing.assert_array_equal(mixed[:N_ROWS], own)
    if n_witnesses == N_ROWS:
        np.testing.assert_array_equal(mixed[N_ROWS:], transformer.transform(later))
        np.testing.assert_array_equal(transformer.transform(df.iloc[7].to_dict()), own[[7]])


@pytest.mark.parametrize("labels_repeat", [False, True])
def test_rows_that_repeat_are_spread_over_the_folds_by_their_labels(df, later, labels_repeat):
    frame = in_parts(df).reset_index(drop=True) if labels_repeat else in_parts(df)
    transformer = EncodingTransformer([("user", make_encoder("target", ordered=False), ["user"])])
    values = transformer.fit_transform(frame, "y").compute().iloc[:, 0]
    in_memory = clone(transformer).fit_transform(df, "y")[:, 0]
    assert r2_score(df["y"], values) == pytest.approx(r2_score(df["y"], in_memory), abs=0.01)
    np.testing.assert_array_equal(
        transformer.transform(in_parts(later)).compute(), transformer.serving().transform(later)
    )
    with pytest.raises(TrainingRowsError, match="lost their index"):
        transformer.transform(in_parts(df.set_axis(df.index + N_ROWS))).compute()


@pytest.mark.parametrize("encoder", ["bands", "woe"])
def test_ranges_are_cut_on_the_sample_and_given_to_every_row(df, encoder):
    transformer = EncodingTransformer([("size", make_encoder(encoder), ["size"])])
    values = transformer.fit_transform(in_parts(df), "bought").compute()
    assert LogisticRegression().fit(values, df["bought"]).score(values, df["bought"]) > 0.6


def test_copies_share_a_fold(df):
    tripled = pd.concat([df[:4000]] * 3, ignore_index=True)
    values = fitted_values(tripled, "target").to_numpy().reshape(3, -1)
    assert (values == values[0]).all() and values.std() > 0.1


def test_training_rows_that_cannot_get_their_values_are_refused(df, tmp_path):
    transformer = plan("target", groups="till").fit(in_parts(df), "y")
    with pytest.raises(TrainingRowsError, match="without the column 'till'"):
        transformer.transform(df.drop(columns="till"))
    two = EncodingTransformer([("user", make_encoder("target"), ["user"]), ("n", "passthrough", ["size", "day"])])
    with pytest.raises(TrainingRowsError, match="has been changed"):
        two.fit(in_parts(df), "y").transform(in_parts(df.assign(day=df["day"] + 0.5))).compute()


def test_a_loaded_plan_stops_at_the_training_table_however_small_its_partitions(df, later, tmp_path):
    advice = advise(in_parts(df[["user", "size", "y"]]), "y", Ridge(), columns={"user": "target"}, **QUICK)
    advice.save(tmp_path / "plan")
    with pytest.raises(TrainingRowsError, match="as_new=True"):
        load(tmp_path / "plan").transform(dd.from_pandas(df, 20))
    np.testing.assert_allclose(
        load(tmp_path / "plan").transform(in_parts(later)).compute(), advice.transformer.transform(later)
    )


def test_a_twentieth_gives_the_skill_of_a_fit_in_memory(df, later):
    table = df[["user", "size", "bought"]]
    ours, theirs = (advise(each, "bought", LogisticRegression(), **QUICK) for each in (in_parts(table), table))
    ranked = [roc_auc_score(later["bought"], each.pipeline.predict_proba(later)[:, 1]) for each in (ours, theirs)]
    assert ranked[0] > ranked[1] - 0.005
    assert "learnt from all rows" in " ".join(ours.notes) and "user" in ours.to_html()
    again = clone(ours.pipeline).fit(in_parts(table), "bought")
    np.testing.assert_allclose(again.predict_proba(later), ours.pipeline.predict_proba(later))


class CountingRidge(Ridge):
    def fit(self, X, y, sample_weight=None):
        self.n_rows_, self.skill_ = len(y), super().fit(X, y, sample_weight).score(X, y)
        return self


def test_the_model_is_fitted_out_of_fold_on_as_many_rows_as_are_allowed(df, later):
    with dask.config.set({"encadvisor.model-rows": 6000}):
        pipeline = advise(in_parts(df[["user", "size", "y"]]), "y", CountingRidge(), **QUICK).pipeline
    assert pipeline[-1].n_rows_ == pytest.approx(6000, rel=0.05)
    assert pipeline[-1].skill_ == pytest.approx(pipeline.score(later, later["y"]), abs=0.03)


def test_a_column_whose_levels_repeat_only_in_the_whole_table_is_no_key(df):
    table = df[["size", "y"]].assign(user_id=pd.factorize(df["user"])[0] * 3 + df.index % 3, row_id=df.index)
    found = advise(in_parts(table), "y", Ridge(), **QUICK).profile
    assert (found["user_id"].kind, found["row_id"].kind) == ("nominal", "identifier")


@pytest.mark.parametrize("loss", ["squared_error", "huber", "poisson"])
def test_the_additive_model_keeps_its_loss(df, later, loss):
    df = df.assign(y=np.exp(df["y"] / 2))
    ours, theirs = (plan("effects", ["user", "size"], loss=loss).fit(each, "y") for each in (in_parts(df), df))
    for output in (0, 1):
        assert np.corrcoef(ours.transform(later)[:, output], theirs.transform(later)[:, output])[0, 1] > 0.95


def test_texts_too_many_for_memory_are_read_row_by_row(df, later, monkeypatch):
    monkeypatch.setattr(shapes, "MOST_CHARACTERS", 0)
    df, later = (each.assign(user=each["bought"] + " said " + each["user"]) for each in (df, later))
    spelling = make_encoder("effects", terms=[shapes.Term(shapes.Field("user"), "text")])
    values = plan(spelling).fit(in_parts(df), "y").transform(later)[:, 0]
    assert roc_auc_score(later["bought"], values) > 0.99


def test_beyond_the_most_levels_the_commonest_are_kept(df, monkeypatch):
    monkeypatch.setattr(partitions, "MOST_LEVELS", 100)
    df = df.assign(user=df["user"].mask(df.index % 50 == 0, "regular"))
    counts = plan("count").fit(in_parts(df), "y").serving().transform(df)[:, 0]
    assert counts[0] == N_ROWS / 50 and df["user"][counts < counts.max()].nunique() == 100


def test_rows_without_a_target_are_left_out_and_bad_ones_are_refused(df, later):
    table = df[["user", "size", "y"]].assign(y=df["y"].mask(df.index % 4 == 0))
    options = {"columns": {"user": make_encoder("target")}, **QUICK}
    ours, theirs = (advise(each, "y", Ridge(), **options).transformer for each in (in_parts(table), table))
    np.testing.assert_allclose(ours.transform(later)[:, 0], theirs.transform(later)[:, 0])
    with pytest.raises(InputError, match="sample_weight must be a number"):
        plan("target").fit(in_parts(df.assign(w=df["w"].mask(df.index == 5, -1))), "y", sample_weight="w")
    with pytest.raises(InputError, match="place in time is unknown"):
        plan("target").fit(in_parts(df.assign(day=df["day"].mask(df.index == 5))), "y", time="day")


def test_no_temporary_file_outlasts_the_fit(df, tmp_path):
    transformer = plan("effects").fit(in_parts(df), "y")
    assert transformer.outputs_ and not list(tmp_path.iterdir())
