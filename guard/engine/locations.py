"""Where a file effect lands on this machine, once symbolic links are followed."""

from guard.engine import paths
from guard.engine.effects import LINK, REMOVALS, Effect, File
from guard.engine.machine import Machine

# Following links costs a system call for each part of the path.
_MOST_PARTS = 128


def real_path(effect: Effect, file: File, machine: Machine) -> str:
    """Removing a link leaves what it points to; writing to it does not."""
    path = file.unfolded or file.path
    if machine.windows:
        # Windows folds `..` before it looks at the disk.
        path = paths.on_drive(file.path)
    if (
        not paths.is_known(path)
        or path.count("/") > _MOST_PARTS
        or path.startswith(("/dev/", "/proc/self/fd/"))
    ):
        return file.path
    folder, _, name = path.rpartition("/")
    keeps_link = (effect.does in REMOVALS and not file.partial) or effect.variant == LINK
    if keeps_link and name not in ("", ".", ".."):
        return paths.normal(f"{machine.resolve(folder + '/')}/{name}")
    resolved = machine.resolve(path)
    return resolved if resolved == file.path else paths.normal(resolved)
