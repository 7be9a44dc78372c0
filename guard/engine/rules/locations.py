"""Where a file effect lands on this machine, once symbolic links are followed."""

from guard.engine.reading.state import Reading
from guard.engine.terms import paths
from guard.engine.terms.effects import REMOVALS, Effect, File
from guard.engine.terms.words import UNKNOWN

# Following links costs a system call for each part of the path.
_MOST_PARTS = 128
# These lead to the files of whichever process asks.
_STREAMS = ("/dev/fd/", "/dev/std", "/proc/self/")


def keeps_link(effect: Effect, file: File) -> bool:
    """Removing a link leaves what it points to; writing to it does not."""
    return (effect.does in REMOVALS and not file.partial) or effect.replaces_link


def real_path(effect: Effect, file: File, reading: Reading) -> str:
    # Windows folds `..` before it looks at the disk.
    path = paths.on_drive(file.path) if reading.machine.windows else file.unfolded or file.path
    if not (path.isascii() or paths.is_known(path)) or path.startswith(_STREAMS):
        return file.path
    if len(path) > _MOST_PARTS and path.count("/") > _MOST_PARTS:
        return f"{file.path}/{UNKNOWN}"
    if keeps_link(effect, file) and not path.endswith(("/", "/.", "/..")):
        folder, _, name = path.rpartition("/")
        resolved = f"{reading.resolve(folder if folder[2:] else folder + '/').rstrip('/')}/{name}"
    else:
        resolved = reading.resolve(path)
    return resolved if resolved == file.path else paths.normal(resolved)
