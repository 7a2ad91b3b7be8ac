"""What a long-lived Python program relies on: cancelling, Ctrl-C, a memory limit and its locale."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import pytest
from conftest import call
from tools.tiny_models import loop, model_bytes


def run_script(venv: Path, script: str, *settings: str) -> str:
    return call("timeout", "60", "env", *settings, venv / "bin/python", "-c", f"if True:{script}")


def test_another_thread_can_cancel_and_clone(skiff: ModuleType) -> None:
    model = skiff.load(model_bytes(loop()))
    assert not model.cancel()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(model.run, [1.0], True)
        while not model.cancel():
            assert model.clone().run([2.0], False) == 2
        with pytest.raises(skiff.Error, match="the run was cancelled"):
            run.result()
    assert model.run([3.0], False) == 3


@pytest.mark.parametrize("queued", [False, True], ids=["running", "waiting for its turn"])
def test_ctrl_c_ends_an_endless_loop(wheel_venv: Path, queued: bool) -> None:
    script = f"""
        import os, signal, threading, time, skiff
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
        model = skiff.load({model_bytes(loop())!r})
        other = threading.Thread(target=model.run, args=([1.0], True))
        if {queued}:
            other.start()
            time.sleep(0.1)
        try:
            for delay, number in (0.3, signal.SIGUSR1), (0.9, signal.SIGINT):
                threading.Timer(delay, os.kill, (os.getpid(), number)).start()
            model.run([1.0], True)
        except KeyboardInterrupt:
            while other.is_alive():
                model.cancel()
            print("interrupted", model.run([3.0], False))"""
    assert run_script(wheel_venv, script) == "handled\ninterrupted [3.]\n"


def test_the_memory_limit_ends_a_growing_loop(skiff: ModuleType) -> None:
    model = skiff.load(model_bytes(loop(stacks=True)))
    skiff.set_memory_limit(64 << 20)
    try:
        with pytest.raises(skiff.Error, match="out of memory.*the limit is 67108864"):
            model.run([1.0] * 1000, True)
    finally:
        skiff.set_memory_limit(0)
    assert model.run([3.0], False)[0] == 3


def test_a_failed_new_is_an_error_too(wheel_venv: Path) -> None:
    script = """
        import resource, skiff
        model = bytes(200 << 20)
        pages = int(open("/proc/self/statm").read().split()[0])
        resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + (50 << 20), -1))
        try:
            skiff.load(model)
        except skiff.Error as error:
            print(error)"""
    assert run_script(wheel_venv, script) == "out of memory\n"


def test_a_decimal_comma_changes_nothing(wheel_venv: Path, tmp_path: Path) -> None:
    """PIR is the format that holds its numbers as text."""
    call("localedef", "--inputfile=de_DE", "--charmap=ISO-8859-1", tmp_path / "de_DE")
    tensor = {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, [1]]}
    ops = [
        {
            "#": f"1.{op}",
            "A": [{"N": name, "AT": {"#": "", "D": value}}],
            "I": [{"%": i}] if i else [],
            "O": [{"%": i + 1, "TT": tensor}],
        }
        for i, (op, name, value) in enumerate(
            [("data", "name", "x"), ("leaky_relu", "negative_slope", 0.25), ("fetch", "name", "y")]
        )
    ]
    program = {"regions": [{"blocks": [{"args": [], "ops": ops}]}]}
    pir = json.dumps({"base_code": {"magic": "pir", "version": 1}, "program": program})
    resize = """(float[1] x) => (float[n] y) <float[1] s = {-0.5}> { y = Resize(x, "", s) }"""
    script = f"""
        import locale, skiff
        locale.setlocale(locale.LC_ALL, "de_DE")
        try:
            print(skiff.load({pir.encode()!r}).run([-2.0]))
            skiff.load({model_bytes(resize)!r}).run([1.0])
        except skiff.Error as error:
            print(error)
        print(locale.str(1.5))"""
    result, message, own = run_script(wheel_venv, script, f"LOCPATH={tmp_path}").splitlines()
    assert (result, own) == ("[-0.5]", "1,5")
    assert "-0.5" in message
