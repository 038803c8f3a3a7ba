"""Lets tests skip where a tool is missing, unless --no-skips says that the machine has them all."""

import importlib.util
import shutil

import pytest

PROGRAMS = ("chromium", "ffmpeg", "node")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any test that would be skipped")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*names): programs or packages that a test needs")


def _require(*names):
    for name in names:
        if not (shutil.which(name) if name in PROGRAMS else importlib.util.find_spec(name)):
            pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def require():
    """Give a function that skips the test unless the named programs or packages are there."""
    return _require


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        _require(*marker.args)


def _forbid_skip(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]} (--no-skips)"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _forbid_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _forbid_skip((yield), collector.config)
