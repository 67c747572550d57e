"""Resolve a model's revision, and find or download its files from the Hugging Face Hub or a folder."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crossneedle.config.local import LocalEntry, is_folder_revision
from crossneedle.domain.errors import UserError
from crossneedle.inference.store.revisions import remember, remembered
from crossneedle.io.files import expanded, read_json

_COMMIT = re.compile(r"[0-9a-f]{40}")
_SMALL_FILES = (".json", ".txt", ".model", ".jinja", ".tiktoken", ".spm", ".py")
_SINGLE_WEIGHT_FILES = ("model.safetensors", "consolidated.safetensors", "pytorch_model.bin")
_WEIGHT_FORMATS = ("consolidated*.safetensors", "model*.safetensors", "pytorch_model*.bin")
# A second copy of the weights in Mistral's repositories. vLLM prefers it, and transformers cannot read it.
_MISTRALS_FORMAT = "consolidated"
_SAMPLE_BYTES = 2**20
_SAMPLES = 64


def resolve_revision(entry: LocalEntry, store: Path) -> str:
    """Return the revision that keys a model's answers: its commit on the hub, or its folder's digest.

    The hub is asked once, and the store remembers. A folder is read each time.
    """
    folder = expanded(entry.name)
    if entry.frozen:
        return _stored_revision(entry, store)
    if folder.is_dir():
        revision = folder_digest(folder)
        if remembered(store, entry.name, entry.revision, latest=True) != revision:
            remember(store, entry.name, entry.revision, revision)
        return revision
    if entry.revision and _COMMIT.fullmatch(entry.revision):
        return entry.revision
    known = remembered(store, entry.name, entry.revision)
    if known is None:
        remember(store, entry.name, entry.revision, _commit_on_hub(entry))
    # A folder that is gone keeps its last revision, so that its stored answers can still be scored.
    revision_now = remembered(store, entry.name, entry.revision, latest=is_folder_revision(known))
    assert revision_now is not None
    return revision_now


def _stored_revision(entry: LocalEntry, store: Path) -> str:
    """Return a frozen (never called) model's last revision, without reading the hub or its folder."""
    for asked in (entry.revision, None):
        if is_folder_revision(latest := remembered(store, entry.name, asked, latest=True)):
            return str(latest)
    if entry.revision and _COMMIT.fullmatch(entry.revision):
        return entry.revision
    if known := remembered(store, entry.name, entry.revision):
        return known
    raise UserError(
        f"It is frozen, and the store at {store} has no answers of {entry.name}.\n"
        "Give the entry as it was when it answered, and check `store`."
    )


def model_folder(entry: LocalEntry, revision: str | None, *, weights: bool = True) -> Path:
    """Return the folder with the model's files, after downloading those that are missing.

    If the hub is out of reach, a complete cached copy serves. With `weights=False`, only small files are
    needed.
    """
    from huggingface_hub import HfApi, snapshot_download

    if is_folder_revision(revision):
        folder = expanded(entry.name)
        if not folder.is_dir():
            raise _not_found(entry)
        return folder
    with _explained_hub_errors(entry):
        try:
            listed = HfApi().list_repo_files(entry.name, revision=revision)
        except Exception:
            cached = cached_folder(entry, revision)
            if cached and (not weights or _has_weights(cached, entry)):
                return cached
            raise
        files = _needed_files([name for name in listed if "/" not in name], entry, weights)
        cached = cached_folder(entry, revision)
        if cached and all((cached / name).exists() for name in files):
            return cached
        return Path(snapshot_download(entry.name, revision=revision, allow_patterns=files))


def weight_bytes(folder: Path) -> int:
    """Return the size of the weights in a model's folder, which may hold them in several formats."""
    return max(sum(path.stat().st_size for path in folder.glob(pattern)) for pattern in _WEIGHT_FORMATS)


def cached_folder(entry: LocalEntry, revision: str | None) -> Path | None:
    """Return the folder with the model's files if it is on disk, without using the network."""
    from huggingface_hub import try_to_load_from_cache

    if is_folder_revision(revision):
        return expanded(entry.name)
    config = try_to_load_from_cache(entry.name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def _has_weights(folder: Path, entry: LocalEntry) -> bool:
    """Return whether the folder holds a whole set of weights that the back end can read.

    `plan` fetches a tokenizer alone, and a download may have been interrupted.
    """
    indexes = [set(read_json(index)["weight_map"].values()) for index in folder.glob("*.index.json")]
    return any(
        all(_can_read(entry, part) and (folder / part).exists() for part in parts)
        for parts in [*indexes, *({name} for name in _SINGLE_WEIGHT_FILES)]
    )


def _can_read(entry: LocalEntry, weight_file: str) -> bool:
    """Return whether the entry's back end can load this weight file."""
    return entry.reads_mistrals_format or not weight_file.startswith(_MISTRALS_FORMAT)


def _needed_files(names: list[str], entry: LocalEntry, weights: bool) -> list[str]:
    """Return which of a repository's files to download: the small ones, and one set of weights."""
    small = [name for name in names if name.endswith(_SMALL_FILES) or name.startswith("tokenizer.model")]
    tensors = [name for name in names if name.endswith(".safetensors") and _can_read(entry, name)]
    if entry.prefers_mistrals_format:
        tensors = [name for name in tensors if name.startswith(_MISTRALS_FORMAT)] or tensors
    return small + ((tensors or [name for name in names if name.endswith(".bin")]) if weights else [])


def _commit_on_hub(entry: LocalEntry) -> str:
    """Return the commit that the entry's revision names on the hub, or else in the cache."""
    from huggingface_hub import HfApi

    if entry.name.startswith((".", "/", "~")) or entry.name.count("/") > 1:
        raise _not_found(entry)
    with _explained_hub_errors(entry):
        try:
            return str(HfApi().model_info(entry.name, revision=entry.revision).sha)
        except Exception:
            if cached := cached_folder(entry, entry.revision):
                return cached.name
            raise


@contextmanager
def _explained_hub_errors(entry: LocalEntry) -> Iterator[None]:
    """Turn a failure to reach the model on the hub into an error that names the fix."""
    from httpx2 import HTTPError
    from huggingface_hub import errors

    page = f"https://huggingface.co/{entry.name}"
    try:
        yield
    except errors.GatedRepoError:
        raise UserError(
            f"{entry.name} is gated, and you have no access yet.\n"
            f"Ask for it at {page}, then set HF_TOKEN to a token of that account and run again."
        ) from None
    except errors.RevisionNotFoundError:
        raise UserError(
            f"{entry.name} has no such revision. Set `revision` to one that {page} lists."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise _not_found(entry) from None
    except (HTTPError, OSError) as error:
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            raise _not_found(entry) from None
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UserError(
            f"Cannot download {entry.name}: {cause}\n"
            "Check the network and the free disk space, or set its `name` to a folder that holds the model."
        ) from None


def _not_found(entry: LocalEntry) -> UserError:
    """Return the error for a name that is neither a folder nor a model on the hub."""
    return UserError(
        f"{entry.name} is neither a folder here nor a model that the Hugging Face Hub gives you.\n"
        "Check its `name`. If the model is private or gated, ask for access on its page at huggingface.co, "
        "and set HF_TOKEN to a token of that account."
    )


def folder_digest(folder: Path) -> str:
    """Return a revision for a model's folder, from its small files whole and samples of the large ones.

    Samples suffice, since training changes every part of a weight file.
    """
    hasher = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        wanted = path.name.endswith((*_SMALL_FILES, ".safetensors", ".bin", ".gguf"))
        if path.name.startswith(".") or not wanted or not path.is_file():
            continue
        size = path.stat().st_size
        hasher.update(f"{path.name}\n{size}\n".encode())
        with path.open("rb") as file:
            for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
                file.seek(offset)
                hasher.update(file.read(_SAMPLE_BYTES))
    return f"folder-{hasher.hexdigest()[:32]}"
