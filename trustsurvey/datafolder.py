import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    folder = Path(os.environ.get("TRUSTSURVEY_DATA") or platformdirs.user_data_dir("trustsurvey"))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_secret(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # Linking is atomic, so processes that start together all read the same whole secret.
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
