"""Times the CUDA kernels beside PyTorch: python -m tools.gpu.benchmark [part of a name]...

A time is how long the GPU is busy with one call, by PyTorch's profiler, so it leaves out both
frameworks' overhead and any waits for the host.
"""

import sys
from collections.abc import Callable, Sequence

import torch

from tools.benchmarking import table
from tools.gpu import kernels
from tools.gpu.workloads import WORKLOADS, Workload

_CALLS = 10


def _busy_microseconds(step: Callable[[], object]) -> float:
    for _ in range(3):
        step()
    torch.cuda.synchronize()
    activities = [torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=activities, acc_events=True) as profile:
        for _ in range(_CALLS):
            step()
        torch.cuda.synchronize()
    return sum(event.self_device_time_total for event in profile.key_averages()) / _CALLS


def _ours(work: Workload) -> list[Callable[[], object]]:
    def step(op: str, inputs: Sequence[object]) -> Callable[[], object]:
        kernel = next(
            kernel
            for kernel in kernels.all_kernels()
            if (kernel.op, kernel.device) == (op, "GPU")
            and work.dtype in str(kernel).split("-")[1:2]
        )
        placed = kernel.place(inputs)
        return lambda: kernel(placed, work.attributes)

    return [step(op, inputs) for op, inputs in work.calls.items()]


def _theirs(work: Workload) -> Callable[[], object]:
    tensors = [torch.tensor(array, device="cuda") for array in work.peer_inputs]
    tensors = [x.to(getattr(torch, work.dtype)) if x.is_floating_point() else x for x in tensors]
    trained = [x.requires_grad_() for x in tensors[: work.trained]]
    if not trained:
        return lambda: work.peer(*tensors)
    seed = torch.randn_like(work.peer(*tensors))
    return lambda: torch.autograd.grad(work.peer(*tensors), trained, seed)


def main() -> None:
    """Prints a Markdown table."""
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| Workload | Ours, µs | PyTorch |\n|---|---|---|")
    ratios = {}
    for name, make in WORKLOADS.items():
        if not any(part in name for part in sys.argv[1:] or [""]):
            continue
        work = make()
        times = [_busy_microseconds(step) for step in _ours(work)]
        if work.peer_inputs:
            ratios[name] = _busy_microseconds(_theirs(work)) / sum(times)
        ratio = f"{ratios[name]:.2f}x" if name in ratios else "-"
        print(f"| {name} | {' + '.join(f'{time:.0f}' for time in times)} | {ratio} |", flush=True)
    if ratios:
        print(f"\n{table.averages('PyTorch', ratios)}")


if __name__ == "__main__":
    main()
