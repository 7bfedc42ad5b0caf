"""What is installed beside the programs."""

import re

import pytest

pytestmark = pytest.mark.untimed


def test_each_option_is_in_its_manual_page(work, prefix):
    verbs = re.findall(r"^  (\w+) +[A-Z]", work.run("eaves", "--help").stdout, re.MULTILINE)
    assert len(verbs) >= 13

    def page(name):
        finished = work.run(
            "groff",
            "-man",
            "-ww",
            "-Tascii",
            "-P-cbou",
            "-rLL=200n",
            f"{prefix}/share/man/man1/{name}.1",
        )
        assert finished.stderr == ""
        return finished.stdout

    for verb in verbs:
        assert f"eaves-{verb}(1)" in page("eaves")
        text = page(f"eaves-{verb}")
        options = re.findall(r"--[a-z-]+", work.run("eaves", verb, "--help").stdout)
        assert "--help" in options
        for option in options:
            assert option in text


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("eaves ro", "roofline"),
        ("eaves run --no-s", "--no-source"),
        ("eaves report a.eaves top", "top-down"),
        ("eaves report top", ""),
        ("eaves run -- ./app --no-s", ""),
    ],
)
def test_completion(work, prefix, typed, offered):
    script = f"""source '{prefix}/share/bash-completion/completions/eaves'
        COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}; _eaves; echo "${{COMPREPLY[*]}}" """
    assert work.run("bash", "-c", script).stdout.strip() == offered


def test_the_module_file_through_a_link(work, prefix):
    (work / "site/eaves").mkdir(parents=True)
    (module,) = (prefix / "share/modulefiles/eaves").iterdir()
    (work / "site/eaves" / module.name).symlink_to(module)
    script = "source /usr/share/modules/init/bash; module use site; module load eaves; which eaves"
    assert work.run("bash", "-c", script, PATH="/usr/bin:/bin").stdout == f"{prefix}/bin/eaves\n"
