"""The timed workloads. Each module here adds its own with `@workload`.

Workers import these modules under other interpreters too, which have NumPy and SciPy but not
every library: so a library is imported only when its contender is built.
"""
