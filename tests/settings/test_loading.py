import click
import msgspec
import pytest
from click.testing import CliRunner

from tagdrift.cli.options import with_settings
from tagdrift.errors import TagdriftError
from tagdrift.settings import loading
from tagdrift.settings.rules import Rules


def rules_from(*arguments, **environment):
    seen = []
    command = click.command()(with_settings(rules=Rules)(lambda rules: seen.append(rules)))
    result = CliRunner().invoke(command, arguments, env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return seen[0]


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    file = tmp_path / "tagdrift.toml"
    file.write_text('min-count = 5\nalpha = 0.5\nretweets = false\n[groups]\nirma = ["#Irma"]\n')
    rules = rules_from(
        "--alpha", ".02", TAGDRIFT_CONFIG=str(file), TAGDRIFT_ALPHA="0.3", TAGDRIFT_MIN_COUNT="7"
    )
    assert rules == Rules(alpha=0.02, min_count=7, retweets=False, groups={"irma": ["#irma"]})


def test_lists_and_tables_are_spelled_alike_in_flags_and_variables():
    expected = Rules(watch=["a", "b", "c"], groups={"x": ["#y", "storm surge"], "z": ["w"]})
    flags = ["--watch", "#A, b", "--watch", "c", "--groups", "x=#y,storm surge", "--groups", "z=w"]
    assert rules_from(*flags) == expected
    assert rules_from(TAGDRIFT_WATCH="a,b,c", TAGDRIFT_GROUPS="x=#y,storm surge;z=w") == expected


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--alpha", "2"),
        ("--alpha", "nan"),
        ("--min-count", "many"),
        ("--min-shift", "-0.1"),
        ("--summary-size", "1000"),
        ("--timezone", "Mars/Olympus"),
        ("--timezone", "../etc"),
        ("--count", "likes"),
        ("--groups", "irma"),
        ("--groups", "irma="),
        ("--watch", "two words"),
    ],
)
def test_a_bad_setting_is_refused_by_name(flag, value):
    with pytest.raises(TagdriftError, match=f"^bad setting {flag[2:].replace('-', '_')}"):
        rules_from(flag, value)


@pytest.mark.parametrize(
    ("text", "message"),
    [("min_cuont = 3", "did you mean min_count"), ("alpha =", "not valid TOML")],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "t.toml").write_text(text)
    with pytest.raises(TagdriftError, match=message):
        rules_from("--config", str(tmp_path / "t.toml"))


def test_a_name_means_one_thing_in_every_section():
    fields = [field for section in loading.sections() for field in msgspec.structs.fields(section)]
    meanings = {}
    for field in fields:
        meaning = field.type, field.default
        assert meanings.setdefault(field.name, meaning) == meaning, field.name
    assert "namespace" in meanings
