"""What `python -m tensorflow_addons` prints."""

import functools

import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime.ops import custom_calls, self_check, tf_private
from tensorflow_addons._runtime.ops.dispatch import OPS, Choice, Op, Xla
from tensorflow_addons._runtime.ops.library import cpu_info, has_kernels
from tensorflow_addons.version import __version__


def report(keras: str) -> None:
    """Prints the versions, the CPU and one line for each op."""
    print(f"TensorFlow Addons {__version__} on TensorFlow {tf.__version__} with {keras}")
    try:
        print("Instruction set: {}; threads: {}".format(*cpu_info()))
    except tf.errors.OpError as error:
        print(f"Instruction set and threads unknown: {error.message}")
    print()
    print(f"{'':{_width()}}  {'':6}  {'XLA':6}")
    for name, op in sorted(OPS.items()):
        if not options.is_custom_kernel_disabled() and (problem := _load_problem(op)):
            print(f"{name:{_width()}}  Python  Python  {problem}")
            continue
        plain, compiled = op.choice(*op.example()), _choice_under_xla(op)
        reasons = [plain.reason] if compiled in (plain, None) else [plain.reason, compiled.reason]
        under_xla = compiled.implementation if compiled else "-"
        print(f"{name:{_width()}}  {plain.implementation:6}  {under_xla:6}  {'; '.join(reasons)}")
    if options.is_custom_kernel_disabled():
        print(f"\n{_why_python()}")


def _why_python() -> str:
    if options._python_is_only_the_default():
        cause = "Python is the default on this system."
    else:
        cause = "Python is preferred, by TF_ADDONS_PY_OPS or tfa.options."
    gain = "The C++ kernels give the same results, and for filters and masks many times faster."
    switch = "set TF_ADDONS_PY_OPS=0 or call tfa.options.enable_custom_kernel()."
    if not has_kernels():
        switch = f"install a wheel that has them, as this one has none. Then\n{switch}"
    return f"{cause}\n{gain}\nTo use them, {switch}"


def _choice_under_xla(op: Op) -> Choice | None:
    if op.xla is Xla.REFUSED:
        return None
    arguments, seen = op.example(), []
    look = tf.function(
        lambda: seen.append(op.choice(*arguments)), jit_compile=True, autograph=False
    )
    look.get_concrete_function()
    return seen[0]


def check() -> bool:
    """Compares values and gradients of both implementations, on each device.

    It fails for a CPU kernel that is missing, and for any kernel that ran on another device.
    """
    print()
    passed = failed = 0
    for device in tf.config.list_logical_devices():
        for name, op in sorted(OPS.items()):
            on_cpu = device.device_type == "CPU"
            if not (on_cpu or (device.device_type == "GPU" and op.cuda and op.library.load_cuda())):
                continue
            with tf.device(device.name):
                problem = (
                    _load_problem(op) or _disagreement(op) or _misplacement(op, device.device_type)
                )
            print(f"{name:{_width()}}  {device.name}  {'FAILED: ' + problem if problem else 'ok'}")
            passed, failed = passed + (not problem), failed + bool(problem)
    print(f"{passed} passed, {failed} failed")
    return not failed


def _width() -> int:
    return max(map(len, OPS))


def _load_problem(op: Op) -> str | None:
    try:
        op.library.load()
    except tf.errors.NotFoundError as error:
        return f"the library did not load: {error.message}"
    return None


def _disagreement(op: Op) -> str | None:
    arguments = op.example()
    try:
        expected = self_check.results(op.python, arguments)
        found = [self_check.results(op.native, arguments)]
        if getattr(_choice_under_xla(op), "is_native", False):
            # With a lambda, TensorFlow would count all ops' traces as one function's, and warn.
            run = functools.partial(self_check.results, op.native, arguments)
            with custom_calls.hosting():
                found.append(tf.function(run, jit_compile=True, autograph=False)())
        for results in found:
            self_check.assert_agree(results, expected)
    except (AssertionError, ValueError, tf.errors.OpError) as error:
        return self_check.in_one_line(error)
    return None


def _misplacement(op: Op, device_type: str) -> str | None:
    """TensorFlow silently moves an op to a device that has a kernel for it."""
    first, *rest = op.example()
    ran = tf_private.placements(lambda x: self_check.results(op.native, [x, *rest]), first)
    for op_type in [op.op_type, *ran]:
        if ran.get(op_type) != device_type:
            return f"{op_type} ran on {ran.get(op_type, 'no device')}"
    return None
