"""With `--toolvouch`, pytest collects each suite as tests. The binary lists them and judges them."""

from __future__ import annotations

import json
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn, TypedDict

import pytest

from toolvouch import binary_path

SUITE_NAMES = ("toolvouch.yaml", "toolvouch.yml", "toolvouch.json", "toolvouch.jsonc")
# With any other mode, pytest-xdist gives a suite's tests to several workers, and each would run the whole suite.
XDIST_MODES = ("no", "loadfile", "loadscope", "each")


class Result(TypedDict):
    id: int
    outcome: str
    message: str


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("toolvouch")
    group.addoption("--toolvouch", action="store_true", help="collect toolvouch.yaml, with one test for each fixture")
    group.addoption(
        "--toolvouch-flags",
        default="",
        metavar="FLAGS",
        help="flags of `toolvouch check`, as in --toolvouch-flags=--strict",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("toolvouch"):
        return
    if config.getoption("dist", "no") not in XDIST_MODES:
        raise pytest.UsageError("A toolvouch suite must run on one worker. Add `--dist loadfile`.")
    config.pluginmanager.register(Collection())
    if config.args_source == pytest.Config.ArgsSource.TESTPATHS:
        config.args += [str(config.rootpath / name) for name in SUITE_NAMES if (config.rootpath / name).is_file()]


class Collection:
    """These hooks exist only with `--toolvouch`, so that no other run of pytest is changed."""

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Suite | None:
        is_named = file_path.suffix in (".yaml", ".yml", ".json", ".jsonc") and parent.session.isinitpath(file_path)
        return Suite.from_parent(parent, path=file_path) if is_named or file_path.name in SUITE_NAMES else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        names_paths = session.config.args_source == pytest.Config.ArgsSource.ARGS
        if not names_paths and not session.testsfailed and not any(isinstance(item, Fixture) for item in items):
            raise pytest.UsageError(
                "`--toolvouch` found no toolvouch.yaml. Write one with `toolvouch init`, or name a suite."
            )


def split_flags(flags: str) -> list[str]:
    """A backslash escapes nothing, so that a Windows path keeps its own."""
    lexer = shlex.shlex(flags, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = lexer.escape = ""
    return list(lexer)


def fail(message: str) -> NoReturn:
    pytest.fail(message.rstrip(), pytrace=False)


class Suite(pytest.File):
    """It runs once, when the first of its tests does, and calls only what pytest has selected."""

    count = 0
    finished: subprocess.CompletedProcess[str] | None = None
    results: dict[int, Result]
    problems: list[str]

    def collect(self) -> Iterator[Fixture]:
        listed = self.check("--list-tests")
        if listed.returncode != 0:
            raise self.CollectError(listed.stderr.rstrip())
        tests = json.loads(listed.stdout)["tests"]
        self.count = len(tests)
        for test in tests:
            yield Fixture.from_parent(self, name=test["name"], number=test["id"], place=test["location"])

    def result_of(self, number: int) -> Result:
        if self.finished is None:
            self.finished = self.run_selected()
        if number not in self.results:
            fail(self.finished.stderr or "toolvouch gave no result for this test")
        return self.results[number]

    def run_selected(self) -> subprocess.CompletedProcess[str]:
        own = [item for item in self.session.items if isinstance(item, Fixture) and item.parent is self]
        selection = ["--test=" + ",".join(str(item.number) for item in own)] if len(own) < self.count else []
        finished = self.check("--test-results", *selection)
        printed = json.loads(finished.stdout or '{"tests": [], "problems": []}')
        self.results = {result["id"]: result for result in printed["tests"]}
        self.problems = printed["problems"]
        outcomes = {result["outcome"] for result in self.results.values()}
        if finished.returncode != 0 and outcomes and "failed" not in outcomes and not self.problems:
            self.problems = [finished.stderr]
        return finished

    def teardown(self) -> None:
        if self.finished is not None and self.problems:
            problems, self.problems = self.problems, []
            fail("\n".join(problems))

    def check(self, *flags: str) -> subprocess.CompletedProcess[str]:
        own = split_flags(self.config.getoption("toolvouch_flags"))
        command = [str(binary_path()), "check", str(self.path), *flags, *own]
        pipe = subprocess.PIPE
        folder = self.config.invocation_params.dir
        with subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
            try:
                stdout, stderr = process.communicate()
            except KeyboardInterrupt:
                # The terminal has told it too. `subprocess.run` would kill it before its cleanup.
                process.communicate()
                raise
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


class Fixture(pytest.Item):
    def __init__(self, *, number: int, place: dict[str, Any] | None, **arguments: Any) -> None:  # noqa: ANN401
        super().__init__(**arguments)
        self.number = number
        self.place = place

    def runtest(self) -> None:
        assert isinstance(self.parent, Suite)
        result = self.parent.result_of(self.number)
        if result["outcome"] == "skipped":
            raise pytest.skip.Exception(result["message"], _use_item_location=True)
        if result["outcome"] != "passed":
            fail(result["message"])

    def reportinfo(self) -> tuple[Path, int, str]:
        if self.place is None:
            return self.path, 0, self.name
        return self.config.invocation_params.dir / self.place["file"], self.place["line"] - 1, self.name
