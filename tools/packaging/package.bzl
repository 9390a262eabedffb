"""Places the op libraries in the Python package, for tests and in the wheel."""

load("@local_config//:config.bzl", "PYTHON", "PYTHONPATH")

def _path_in_package(file):
    if file.extension != "so":
        return file.short_path
    area = file.short_path.split("/")[1]
    return "tensorflow_addons/custom_ops/%s/%s" % (area, file.basename)

def _installed_libraries(ctx):
    links = {_path_in_package(file): file for file in ctx.files.srcs}
    return DefaultInfo(runfiles = ctx.runfiles(symlinks = links))

installed_libraries = rule(
    implementation = _installed_libraries,
    doc = "Runfiles that hold the libraries where the package looks for them.",
    attrs = {"srcs": attr.label_list()},
)

def _wheel(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    files = ["%s=%s" % (_path_in_package(file), file.path) for file in ctx.files.srcs]
    ctx.actions.run(
        executable = PYTHON,
        arguments = [ctx.file._writer.path, folder.path, ctx.attr.platform] + files,
        inputs = ctx.files.srcs + ctx.files.metadata + [ctx.file._writer],
        outputs = [folder],
        mnemonic = "Wheel",
        env = {"PYTHONPATH": PYTHONPATH},
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))

wheel = rule(
    implementation = _wheel,
    doc = "A folder that holds the wheel, whose name has the version and the platform.",
    attrs = {
        "metadata": attr.label_list(allow_files = True),
        "platform": attr.string(mandatory = True),
        "srcs": attr.label_list(allow_files = True),
        "_writer": attr.label(default = "//tools:packaging/wheel_file.py", allow_single_file = True),
    },
)
