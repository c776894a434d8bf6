import json
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import NVCC, Json, Project, report_of
from page.browser import Browser, Tab, find_browser, missing, open_browser
from page.sample import build_configurations, build_twice, html_of


@pytest.fixture(
    scope="session", params=["chromium", pytest.param("firefox", marks=pytest.mark.full)]
)
def browser(request: pytest.FixtureRequest) -> Browser:
    return find_browser(request.param) or pytest.skip(missing(request.param))


@pytest.fixture(scope="session")
def shared_tab(browser: Browser) -> Iterator[Tab]:
    with open_browser(browser) as opened:
        yield opened


@pytest.fixture
def tab(shared_tab: Tab) -> Iterator[Tab]:
    """No test may leave an exception or make a request."""
    yield shared_tab
    assert shared_tab.take_problems() == []


@pytest.fixture(scope="session")
def built(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("page")
    build_twice(folder)
    return folder


@pytest.fixture
def page(built: Path) -> Path:
    return built / "failing/index.html"


@pytest.fixture
def app(built: Path) -> Json:
    report: Json = json.loads((built / "failing/app.json").read_text())
    return report


@pytest.fixture(scope="session")
def diff_page(built: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    sides = (built / "passing/app.json", built / "failing/app.json")
    return html_of(tmp_path_factory.mktemp("diff"), "diff", *sides)


@pytest.fixture(scope="session")
def configurations(tmp_path_factory: pytest.TempPathFactory) -> Project:
    return build_configurations(tmp_path_factory.mktemp("configurations"))


@pytest.fixture
def configurations_page(configurations: Project) -> Path:
    return configurations.binary / "cuda-budget/index.html"


@pytest.fixture(scope="session")
def libcurand() -> Path:
    found = NVCC.resolve().parents[1].glob("**/libcurand.so.*")
    return next(found, None) or pytest.skip("libcurand is not installed; scripts/test installs it")


@pytest.fixture(scope="session")
def curand(libcurand: Path) -> Json:
    return report_of(libcurand)


@pytest.fixture(scope="session")
def curand_page(libcurand: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    return html_of(tmp_path_factory.mktemp("curand"), "report", libcurand)
