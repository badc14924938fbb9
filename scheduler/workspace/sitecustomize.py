"""Points editable installs of the user's checkout at the loop's working tree."""


def _follow_working_tree():
    import os
    import sys

    source = os.path.join(os.path.realpath(os.environ.get("GYRE_SOURCE_ROOT", os.devnull)), "")
    work = os.path.join(os.path.realpath(os.environ.get("GYRE_WORK_ROOT", os.devnull)), "")
    prefixes = tuple(os.path.join(os.path.realpath(p), "") for p in (sys.prefix, sys.base_prefix))

    def moved(path):
        real = os.path.join(os.path.realpath(path), "")
        if not real.startswith(source) or real.startswith(work) or any(real.startswith(p) for p in prefixes if p.startswith(source)):
            return path
        target = os.path.normpath(work + real[len(source):])
        return target if os.path.exists(os.path.dirname(target)) else path

    # This file hides the installation's own sitecustomize, which must still run.
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [moved(p) for p in sys.path if p != here]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__") and isinstance(getattr(module, "MAPPING", None), dict):
            module.MAPPING.update({package: moved(p) for package, p in module.MAPPING.items()})
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = ours


_follow_working_tree()
