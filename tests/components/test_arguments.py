import pytest

from releasefeed.components.arguments import arguments_of, same_value, settings_in
from releasefeed.components.variables import variables_in, with_defaults


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        (
            ["/manager", "--a=b=c", "-d", "e", "--f", "--g_h="],
            {"--a": "b=c", "--d": "e", "--f": "true", "--g-h": ""},
        ),
        (["--a", "-1", "--b=1", "--b=2"], {"--a": "-1", "--b": "2"}),
        (["--feature-gates=A=true, B=false", "--feature-gates", "A=false,"], {"A": "false", "B": "false"}),
        (["--feature-gates=A=${A:=true},B=${B:=a,b}"], {"A": "${A:=true}", "B": "${B:=a,b}"}),
        (["--feature-gates=$(GATES)"], {"--feature-gates": "$(GATES)"}),
        (["/bin/sh", "-ec", "exec manager --a='b c' \\\n  --d e; true"], {"--a": "b c", "--d": "e"}),
        ([], {}),
    ],
)
def test_settings(arguments, settings):
    assert {setting.name: value for setting, value in settings_in(arguments).items()} == settings


def test_a_command_line_is_text_whatever_yaml_made_of_it():
    assert arguments_of({"command": ["a"], "args": ["--b", 1, "--c", True]}) == [
        "a",
        "--b",
        "1",
        "--c",
        "true",
    ]


def test_values_that_a_controller_reads_alike():
    assert all(
        [same_value("True", "true"), same_value('""', ""), same_value("0", "false"), same_value("20.0", "20")]
    )
    assert not any([same_value("a", "A"), same_value("true", "false")])


def test_variables():
    text = "${A} ${ B } ${C:=:8443} ${D=d} ${E:-} ${F:={}} $${G}"
    assert variables_in(text) == {"A": None, "B": None, "C": ":8443", "D": "d", "E": "", "F": "{}"}
    assert with_defaults(text) == "$(A) $(B) :8443 d  {} $${G}"
