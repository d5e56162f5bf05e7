"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, python, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(examples(page)))
    run = python(script)
    assert run.returncode == 0, run.stderr


def test_links_lead_to_files_and_the_readme_reaches_every_page():
    links = {
        page: {
            (page.parent / target).resolve()
            for target in re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", page.read_text())
        }
        for page in PAGES
    }
    assert not [target for targets in links.values() for target in targets if not target.exists()]
    assert {page.resolve() for page in PAGES[1:]} <= links[PAGES[0]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#([^)]+)\)", page.read_text()):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / (target or page)).read_text(), re.MULTILINE
        )
        assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_paths_that_it_names_exist(page):
    folders = "benchmarks|examples|ext|include|python|src|tests|tools"
    paths = re.findall(rf"[` ]((?:{folders})/[\w/.]*\w)", page.read_text())
    assert not [path for path in paths if not (ROOT / path).exists()]
