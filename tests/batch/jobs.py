"""Jobs for the runner's tests. A file's name says what its job does."""

import os
import sys
import time
from pathlib import Path

import click

from chartkit.batch.walk import Source
from chartkit.cli.batching import batch_options
from chartkit.errors import ChartkitError
from chartkit.files import atomic_file

ROOT = Path(__file__).parents[2]


def act(source):
    match source.path.stem.partition("-")[0]:
        case "crash":
            os._exit(9)
        case "hang":
            time.sleep(60)
        case "bad":
            raise ChartkitError("is bad")
        case "bug":
            raise KeyError("oops")
        case "missing":
            source.path.stat()
        case "noisy":
            os.write(1, b"chatter from a library\n")
        case "slow":
            time.sleep(0.2)
        case "writing":
            with atomic_file(source.path.with_suffix(".out"), force=True) as file:
                os.write(file.fileno(), b"half")
                wait_for(lambda: False)
        case "stuck":  # the first time only, and it tells whose child it is
            if not source.path.exists():
                source.path.write_text(str(os.getppid()), encoding="ascii")
                time.sleep(60)
    return source.path.name


def sources(*names):
    return [Source(Path(name), Path()) for name in names]


def wait_for(condition, limit_s=60):
    deadline = time.monotonic() + limit_s
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@click.command("act")
@click.argument("inputs", nargs=-1, type=click.Path(path_type=Path))
@batch_options
def command(inputs, batch):
    found = batch.find(inputs, lambda path: path.suffix == ".job", "jobs")
    for _, name in batch.run(
        act, found, lambda name: {"result": "done", "doubtful": "odd" in name}
    ):
        click.echo(name)
    batch.finish()


def start_arguments(*arguments):
    code = "from tests.batch.jobs import command; command()"
    return [sys.executable, "-c", f"import sys; sys.path.append({str(ROOT)!r}); {code}", *arguments]
