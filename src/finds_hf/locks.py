"""One writer at a time for an output that a rerun would resume."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def sole_writer(output: Path) -> Iterator[None]:
    """Refuses a second writer on this machine. The lock ends with its process, however that ends."""
    name = hashlib.sha1(bytes(output.resolve())).hexdigest()
    try:
        lock = FileLock(Path(tempfile.gettempdir(), f"finds-{name}.lock")).acquire(blocking=False)
    except Timeout:
        raise ValueError(f"Another run is writing to {output}. Wait for it, or choose another --output.") from None
    with lock:
        yield
