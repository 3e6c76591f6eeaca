"""A user's rule file is laid over ours, or refused with the file and the entry named."""

from contextlib import suppress

import pytest
from advise.tools import POOR_RULES, quick, shop
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from encadvisor.errors import RuleError
from encadvisor.recommend import Rulebook

RULE = '[[rule]]\nid = "mine"\nreason = "Because."\n'
VALUES = [
    "1",
    "-1",
    "1.5",
    "nan",
    "true",
    '"onehot"',
    '""',
    "[]",
    '["onehot"]',
    "[[1]]",
    "{}",
    "{ a = 1 }",
    "2020-01-01",
]
KEYS = ["id", "reason", "use", "try", "when", "when.kind", "when.max_levels", "additive", "with", "with.onehot"]
KEYS += ["with.onehot.max_levels", "encoder", "params", "params.min_rows", "tune", "tune.min_rows", "rule", "view"]
LINES = st.sampled_from([RULE, RULE + "use = []", "[[recipe]]", "[view.onehot]", "[view.new]", "[rule]"]) | st.builds(
    "{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES)
)


@pytest.fixture
def written(tmp_path):
    def write(text):
        path = tmp_path / "mine.toml"
        path.write_text(text, encoding="utf-8")
        return path

    return write


def test_the_users_rule_comes_first_and_ours_cover_the_rest(written):
    ours, theirs = (quick(shop(), rules=rules).summary for rules in (None, written("\ufeff" + POOR_RULES)))
    assert list(theirs.loc["city", ["encoders", "reason"]]) == ["count", "Counts, whatever the column."]
    assert theirs.loc["spend", "reason"] == ours.loc["spend", "reason"]
    assert quick(shop()).summary.loc["city", "reason"] == ours.loc["city", "reason"]


def test_a_rule_with_one_of_our_ids_replaces_it(written):
    book = Rulebook.load(written('[[rule]]\nid = "constant"\nreason = "Mine."\nuse = []\nwhen = { max_rows = 1 }'))
    assert [rule.reason for rule in book.rules if rule.id == "constant"] == ["Mine."]


def test_a_users_view_and_its_parameters_are_used(written):
    view = '[view.top]\nencoder = "hashing"\nparams = { n_components = 3 }\n'
    rules = written(view + RULE + 'when = { kind = "nominal", family = ["linear"] }\nuse = ["top"]\nadditive = false')
    assert quick(shop(), rules=rules).summary.loc["city", "width"] == 3
    assert "hashing" not in quick(shop(), model="tree", rules=rules).summary.loc["city", "encoders"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[rule", "cannot be read as a TOML"),
        ("a = " + "[" * 5000, "cannot be read as a TOML"),
        ("[[rules]]", "unknown key 'rules'. Did you mean 'rule'"),
        ("rule = [1]", "rule number 1: must be a table"),
        (RULE, "rule 'mine': use is required"),
        (RULE + 'use = "onehot"', "rule 'mine': use must be of type list"),
        (RULE + 'use = ["onehto"]', "rule 'mine': unknown view 'onehto'. Did you mean 'onehot'"),
        (RULE + 'use = []\nwhen = { kind = "nominl" }', "rule 'mine': unknown kind 'nominl'"),
        (RULE + "use = []\nwhen = { max_level = 3 }", "rule 'mine': unknown key 'max_level'"),
        (RULE + 'use = []\nwhen = { max_levels = "3" }', "rule 'mine': max_levels must be"),
        (RULE + "use = []\nwith.onehot = { min_row = 3 }", "rule 'mine': unknown key 'min_row'"),
        ("[view.mine]", "view 'mine': unknown encoder 'mine'"),
        ('[view.onehot]\nparams = { max_levels = "ten" }', "view 'onehot': max_levels must be a number"),
        ("[view.onehot]\ntune = { min_rows = 3 }", "view 'onehot': tune.min_rows must be a list"),
        ("[view.onehot]\ntune = { min_rows = [{}] }", "view 'onehot': min_rows must be a number"),
    ],
    ids=lambda text: text[:30],
)
def test_an_error_names_the_file_and_the_entry(written, text, message):
    with pytest.raises(RuleError, match=rf"mine\.toml[,:] {message}"):
        quick(shop(), rules=written(text))


@pytest.mark.parametrize(("rules", "message"), [("absent.toml", "absent.toml: cannot be read"), ({}, "path of a TOML")])
def test_what_is_no_file_is_refused(rules, message):
    with pytest.raises(RuleError, match=message):
        quick(shop(), rules=rules)


@settings(max_examples=300, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text() | st.lists(LINES, max_size=5).map("\n".join))
def test_any_text_is_applied_or_refused_and_never_crashes(written, space_of, text):
    with suppress(RuleError):
        Rulebook.load(path := written(text))
        space = space_of(shop(30), "linear", rules=path)
        assert hash(space.plan(space.default))
