"""Workers crash, hang and are interrupted without harm to anything else."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from contextlib import closing
from pathlib import Path

import pytest

from metalcore_model.analysis.analyser import Analyser
from metalcore_model.analysis.pool import Pool
from metalcore_model.errors import AudioError
from tests import sounds
from tests.stunts import Stunt
from tests.systems import KILL, WINDOWS, needs_linux, needs_posix

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS lacks /proc")

ROOT = Path(__file__).parents[2]


def tracks(folder, *lengths):
    return [str(sounds.write(folder / f"{n}.wav", sounds.tone(n))) for n in lengths]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        if WINDOWS:
            import _winapi as windows

            process = windows.OpenProcess(windows.SYNCHRONIZE, False, pid)
            return windows.WaitForSingleObject(process, 0) == windows.WAIT_OBJECT_0
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def test_a_crash_costs_one_track(tmp_path):
    with Analyser(None, 1) as analyser:
        results = analyser.analyse(tracks(tmp_path, 1, Stunt.CRASH, 2), [Stunt()])
        errors = [result.error and str(result.error) for result in results]
    assert errors == [None, "the decoder crashed", None]


def test_a_hang_costs_one_call():
    with closing(Pool(1)) as pool:
        stuck = pool.call(os.getpid, timeout=60)
        with pytest.raises(AudioError, match=r"gave up after 0\.1 seconds"):
            pool.call(time.sleep, 600, timeout=0.1)
        assert pool.call(os.getpid, timeout=60) != stuck
        assert has_ended(stuck)


def test_a_worker_killed_while_idle_costs_nothing():
    with closing(Pool(1)) as pool:
        idle = pool.call(os.getpid, timeout=60)
        os.kill(idle, KILL)
        wait_until(lambda: has_ended(idle))
        assert pool.call(os.getpid, timeout=60) != idle


def test_workers_start_only_as_needed_and_end_with_the_pool():
    with closing(Pool(8)) as pool:
        [pid] = {pool.call(os.getpid, timeout=60) for _ in range(5)}
    assert has_ended(pid)


def test_a_closed_pool_starts_no_worker():
    pool = Pool(1)
    pool.close()
    with pytest.raises(CancelledError):
        pool.call(os.getpid, timeout=60)


def test_a_worker_that_cannot_start_fails_its_call_alone(monkeypatch, tmp_path):
    with closing(Pool(1)) as pool:
        with monkeypatch.context() as patch:
            patch.setattr(sys, "executable", str(tmp_path / "gone"))
            with pytest.raises(AudioError, match="cannot start a worker"):
                pool.call(os.getpid, timeout=60)
        assert pool.call(abs, -1, timeout=60) == 1


def start(script, tmp_path, *arguments):
    """Run a script as a user would write it, with no `if __name__` guard."""
    (tmp_path / "script.py").write_text(script)
    return subprocess.Popen(
        [sys.executable, "script.py", *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


UNGUARDED = """
import sys
from pathlib import Path
from metalcore_model.analysis.pool import Pool
print("started")
ballast = b"x" * 100_000_000
sys.path.append("plugins")
from added import noisy_status
status = Pool(1).call(noisy_status, timeout=60)
print(status.split("VmRSS:")[1].split()[0])
"""
ADDED = """
import os, pathlib
def noisy_status():
    print("noise", flush=True)
    assert os.read(0, 1) == b""
    return pathlib.Path("/proc/self/status").read_text()
"""


@needs_linux("/proc")
def test_a_worker_shares_the_module_path_but_no_memory_script_or_stream(tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "added.py").write_text(ADDED)
    output, errors = start(UNGUARDED, tmp_path).communicate(timeout=60)
    started, kilobytes = output.split()
    assert (started, errors) == ("started", "")
    assert int(kilobytes) < 80_000


HANGING = """
import sys
from pathlib import Path
from metalcore_model.analysis.analyser import Analyser
from tests.stunts import Stunt
try:
    with Analyser(Path("features.db"), 1) as analyser:
        list(analyser.analyse(sys.argv[1:3], [Stunt()]))
        list(analyser.analyse(sys.argv[3:], [Stunt(hanging="pid")]))
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.fixture
def hanging(tmp_path):
    """A run that has finished two tracks, and the pid of its stuck worker."""
    run = start(HANGING, tmp_path, *tracks(tmp_path, 1, 2, Stunt.HANG))
    pid = tmp_path / "pid"
    wait_until(lambda: pid.exists() and pid.read_text())
    yield run, int(pid.read_text())
    run.kill()
    run.communicate()


@needs_posix("process groups")
def test_ctrl_c_stops_a_stuck_worker_quietly_and_keeps_work(hanging, tmp_path):
    run, worker = hanging
    os.killpg(run.pid, signal.SIGINT)
    assert run.communicate(timeout=60) == ("interrupted\n", "")
    assert has_ended(worker)
    with Analyser(tmp_path / "features.db", 1) as analyser:
        finished = [str(tmp_path / name) for name in ("1.wav", "2.wav")]
        assert all(analyser.analysed(finished, [Stunt()]))


ORPHANING = """
import os, time
from metalcore_model.analysis.pool import Pool
pool = Pool(1)
print(pool.call(os.getpid, timeout=60), flush=True)
{}
"""


@pytest.mark.parametrize(
    "then", ["time.sleep(600)", "pool.call(exec, 'while True: pass', timeout=2)"]
)
def test_an_idle_or_stuck_worker_ends_though_its_parent_was_killed(tmp_path, then):
    with start(ORPHANING.format(then), tmp_path) as run:
        worker = int(run.stdout.readline())
        time.sleep(0.2)
        run.kill()
        wait_until(lambda: has_ended(worker))
        assert not run.stderr.read()
