"""A long task under autopilot: a hundred edits with no question, then one stop for the clean-up.

Start JMAX, turn autopilot on, and run this with the Python in which JMAX is installed.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from guard.client import JmaxError, guarded


@guarded
def edit_file(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text().replace(old, new))


@guarded
def delete_folder(path: Path, recursive: bool = True) -> None:
    if recursive:
        shutil.rmtree(path)
    else:
        path.rmdir()


folder = Path(tempfile.mkdtemp(prefix="long-task-"))
notes = [folder / f"note-{number}.txt" for number in range(100)]
for note in notes:
    note.write_text("draft\n")

try:
    for note in notes:
        edit_file(note, "draft", "final")
    print(f"Edited {len(notes)} files. The clean-up waits for your answer.")
    delete_folder(folder)
    print("Cleaned up.")
except JmaxError as stop:
    sys.exit(f"{stop}\nThe files are still in {folder}.")
