"""The update rules in NumPy, from their papers.

Each takes the state `s`, the weights, the dense gradient, a mask of the rows that it was given
for, the step (from 1) and the learning rate, and returns the new weights.
"""

import numpy as np


def _keep(s, name, rows, new):
    s[name] = np.where(rows, new, s.get(name, 0.0))
    return s[name]


def _shrink(w, rate, l1, l2):
    return np.sign(w) * np.maximum(np.abs(w) - rate * l1, 0) / (1 + rate * l2)


def lazy_adam(s, w, g, rows, t, lr, beta_1=0.9, beta_2=0.999, epsilon=1e-7, amsgrad=False):
    m = _keep(s, "m", rows, beta_1 * s.get("m", 0) + (1 - beta_1) * g)
    v = _keep(s, "v", rows, beta_2 * s.get("v", 0) + (1 - beta_2) * g**2)
    if amsgrad:
        v = _keep(s, "peak", rows, np.maximum(s.get("peak", 0), v))
    return w - rows * lr * np.sqrt(1 - beta_2**t) / (1 - beta_1**t) * m / (np.sqrt(v) + epsilon)


def adamw(s, w, g, rows, t, lr, weight_decay, **options):
    return lazy_adam(s, w - rows * weight_decay * w, g, True, t, lr, **options)


def sgdw(s, w, g, rows, t, lr, weight_decay, momentum=0.0, nesterov=False):
    velocity = _keep(s, "velocity", rows, momentum * s.get("velocity", 0) - lr * g)
    return w + rows * ((momentum * velocity - lr * g if nesterov else velocity) - weight_decay * w)


def lamb(s, w, g, rows, t, lr, beta_1, beta_2, epsilon, weight_decay):
    s["m"] = beta_1 * s.get("m", 0) + (1 - beta_1) * g
    s["v"] = beta_2 * s.get("v", 0) + (1 - beta_2) * g**2
    u = s["m"] / (1 - beta_1**t) / (np.sqrt(s["v"] / (1 - beta_2**t)) + epsilon) + weight_decay * w
    return w - lr * np.linalg.norm(w) / np.linalg.norm(u) * u


def radam(s, w, g, rows, t, lr, beta_1, beta_2, epsilon, belief=False, rectify=True, **options):
    s["m"] = beta_1 * s.get("m", 0) + (1 - beta_1) * g
    sample = (1 - beta_2) * (g - s["m"]) ** 2 + epsilon if belief else (1 - beta_2) * g**2
    v = s["v"] = beta_2 * s.get("v", 0) + rows * sample
    if options.get("amsgrad"):
        v = s["peak"] = np.maximum(s.get("peak", 0), v)
    if options.get("total_steps"):
        total = options["total_steps"]
        lr = np.interp(
            t, [0, total * options["warmup_proportion"], total], [0, lr, options["min_lr"]]
        )
    u = s["m"] / (1 - beta_1**t)
    top = 2 / (1 - beta_2) - 1
    rho = top - 2 * t * beta_2**t / (1 - beta_2**t)
    if not rectify or rho >= options.get("sma_threshold", 5):
        u = u / (np.sqrt(v / (1 - beta_2**t)) + epsilon)
        if rectify:
            u = u * np.sqrt((rho - 4) * (rho - 2) * top / ((top - 4) * (top - 2) * rho))
    return w - rows * lr * (u + options.get("weight_decay", 0) * w)


def adabelief(*args, **options):
    return radam(*args, belief=True, **options)


def novograd(s, w, g, rows, t, lr, beta_1, beta_2, epsilon, weight_decay=0, **options):
    v = s["v"] = np.sum(g**2) if t == 1 else beta_2 * s["v"] + (1 - beta_2) * np.sum(g**2)
    if options.get("amsgrad"):
        v = s["peak"] = max(s.get("peak", 0), v)
    u = g / (np.sqrt(v) + epsilon) + weight_decay * w
    if options.get("grad_averaging") and t > 1:
        u = u * (1 - beta_1)
    return w + rows * _keep(s, "m", rows, beta_1 * s.get("m", 0) - lr * u)


def yogi(s, w, g, rows, t, lr, beta1, beta2, initial_accumulator_value, epsilon, **options):
    s["m"] = beta1 * s.get("m", 0) + (1 - beta1) * g
    v = s.get("v", initial_accumulator_value)
    sign = np.tanh(10 * (v - g**2)) if options.get("activation") == "tanh" else np.sign(v - g**2)
    s["v"] = v - (1 - beta2) * sign * g**2
    rate = lr * np.sqrt(1 - beta2**t) / (1 - beta1**t) / (np.sqrt(s["v"]) + epsilon)
    l1, l2 = (options.get(f"l{n}_regularization_strength", 0) for n in "12")
    return np.where(rows, _shrink(w - rate * s["m"], rate, l1, l2), w)


def proximal_adagrad(s, w, g, rows, t, lr, l1_regularization_strength, l2_regularization_strength):
    s["sum"] = s.get("sum", 0.1) + g**2
    rate = lr / np.sqrt(s["sum"])
    new = _shrink(w - rate * g, rate, l1_regularization_strength, l2_regularization_strength)
    return np.where(rows, new, w)


def cocob(s, w, g, rows, t, lr, alpha):
    start = s.setdefault("start", w)
    s["L"] = np.maximum(s.get("L", 1e-8), np.abs(g))
    s["G"], s["theta"] = s.get("G", 0) + np.abs(g), s.get("theta", 0) - g
    s["reward"] = np.maximum(s.get("reward", 0) - (w - start) * g, 0)
    fraction = s["theta"] / (s["L"] * np.maximum(s["G"] + s["L"], alpha * s["L"]))
    return start + fraction * (s["L"] + s["reward"])


def conditional_gradient(s, w, g, rows, t, lr, lambda_, ord="fro"):
    if ord == "fro":
        direction = g / (np.linalg.norm(g) + 1e-7)
    else:
        left, _, right = np.linalg.svd(g.reshape(len(g), -1))
        direction = np.outer(left[:, 0], right[0]).reshape(g.shape)
    return np.where(rows, lr * w - (1 - lr) * lambda_ * direction, w)


def lookahead(rule, sync_period, slow_step_size):
    def wrapped(s, w, g, rows, t, lr):
        slow = s.setdefault("slow", w)
        w = rule(s, w, g, rows, t, lr)
        if t % sync_period == 0:
            w = s["slow"] = slow + slow_step_size * (w - slow)
        return w

    return wrapped
