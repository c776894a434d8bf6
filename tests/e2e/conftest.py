import os
import shutil

import pytest

from harness import Project, cmake_of, toolkit


def pytest_collection_modifyitems(config, items):
    if not os.environ.get("CUDA_BUDGET_FULL"):
        wide = [item for item in items if item.get_closest_marker("full")]
        config.hook.pytest_deselected(items=wide)
        items[:] = [item for item in items if item not in wide]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI skips no test: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """The commands keep their probes in the user's cache folder."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def detected_compilers(tmp_path_factory):
    return tmp_path_factory.mktemp("compilers")


@pytest.fixture
def needs():
    def check(program):
        if not shutil.which(str(program)):
            pytest.skip(f"{program} is not installed; scripts/test installs it")
        return program

    return check


@pytest.fixture
def new_project(tmp_path, detected_compilers, needs):
    def make(generator="Ninja", cmake=None, cuda=None, folder="project", detect=False):
        options = {"shared": None if detect else detected_compilers}
        if cmake:
            options["cmake"] = needs(cmake_of(cmake))
        if cuda:
            options["nvcc"] = needs(toolkit(cuda))
        return Project(tmp_path / folder, generator, **options)

    return make


@pytest.fixture
def project(new_project):
    return new_project()
