"""Define the entries of models whose weights run on the user's own machines."""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self, cast

from pydantic import Field, JsonValue, field_validator, model_validator

from crossneedle.config.base import Count, DecodingEntry, UserPath
from crossneedle.config.training import TrainSettings

# Engine arguments that set speed and memory alone. Any other is part of an answer's key.
_UNKEYED_ENGINE_ARGS = frozenset(
    {
        "block_size",
        "cpu_offload_gb",
        "disable_custom_all_reduce",
        "distributed_executor_backend",
        "enable_prefix_caching",
        "enforce_eager",
        "gpu_memory_utilization",
        "kv_cache_memory_bytes",
        "language_model_only",
        "max_num_batched_tokens",
        "max_num_seqs",
        "num_gpu_blocks_override",
        "prefix_cache_retention_interval",
    }
)
_OWN_KEY_FOR = {
    "model": "name",
    "revision": "revision",
    "dtype": "dtype",
    "max_model_len": "max_model_len",
    "tensor_parallel_size": "gpus",
    "enable_lora": "adapter",
    "hf_token": "the HF_TOKEN environment variable",
}
# These kinds of RoPE scaling treat each frequency by how it compares with the trained length.
RAMPED_KINDS = ("yarn", "llama3", "longrope")
TRAINED_LENGTH = "original_max_position_embeddings"
# The keyed setting that tells answers with the right ramp from those that may have had a wrong one.
RAMP = "rope_ramp"
OLDEST_TRANSFORMERS = "5.27"
# The keyed setting that holds the digest of an adapter's files.
ADAPTER = "adapter"
_PROBES = ("attention", "knockout")


class LocalEntry(DecodingEntry):
    """The entry of a model whose weights are downloaded and run on the user's own machines."""

    inspector = "local.inspector:WeightsInspector"
    kinds: ClassVar[tuple[str, ...]] = ("answer", "translation", "judgement", "question", "margin")
    has_weights = True
    # It can load the second copy of the weights, and the tokenizer, that Mistral's repositories hold.
    reads_mistrals_format: ClassVar[bool] = False
    # It can run an encoder-decoder model, as a translator.
    runs_seq2seq: ClassVar[bool] = False
    # What pip installs for it. The back end and its file in workflow/envs/ are named after that library.
    requirement: ClassVar[str]
    # A user's own interpreter with an older version of the library gets a warning.
    oldest_version: ClassVar[str | None] = None
    # The workflow's own interpreter has the library, and serves on a GPU too if its PyTorch has CUDA.
    is_in_main_environment: ClassVar[bool] = False

    revision: str | None = None
    """Resolved once to a commit, and remembered: to move to a newer one, name it. For a folder, a digest of
    its files."""
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    """`bfloat16`, `float16` or `float32`. On a CPU without bfloat16, `auto` is `float32`."""
    rope_scaling: dict[str, JsonValue] | None = None
    """Widens the window by its `factor`, as in `{rope_type: yarn, factor: 4}`. Add
    `original_max_position_embeddings` where the model's card gives one."""
    chat_template_kwargs: dict[str, JsonValue] = Field(default_factory=dict)
    """Such as `{enable_thinking: false}`."""
    chunk_size: Count | None = None
    """Queries in flight, and so the most that a kill repeats. Unset: 48, or in vLLM 256 (32 on a CPU)."""
    adapter: UserPath | None = None
    """The folder of a LoRA adapter, as PEFT saves it. Its answers are keyed by a digest of its files."""
    train: TrainSettings | None = None
    """Trains an adapter first, and answers with it. `true` takes the defaults."""

    @field_validator("train", mode="before")
    @classmethod
    def _true_means_the_defaults(cls, given: object) -> object:
        """Read `true` and `false`. A key with nothing after it must not quietly measure the plain model."""
        if given is None:
            raise ValueError("it is empty. Write `true` for the defaults, give its keys, or remove it.")
        return {} if given is True else None if given is False else given

    @model_validator(mode="after")
    def _has_one_adapter(self) -> Self:
        if self.adapter and self.train:
            raise ValueError("`train` makes an adapter, and `adapter` names one. Remove one of the two.")
        return self

    @field_validator("rope_scaling")
    @classmethod
    def _a_kind_of_scaling(cls, given: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        """Require a `rope_type` and a `factor`. Without a type, the window would grow with no scaling."""
        if not given:
            return None
        # Model cards often use the older name.
        scaling = {"rope_type" if key == "type" else key: value for key, value in given.items()}
        if scaling.get("rope_type", "default") == "default" or not isinstance(
            scaling.get("factor"), int | float
        ):
            raise ValueError("give its `rope_type` and `factor`, as in {rope_type: yarn, factor: 4.0}.")
        return scaling | {"factor": float(cast(float, scaling["factor"]))}

    @property
    def prefers_mistrals_format(self) -> bool:
        """Whether it loads the weights in Mistral's format, where a repository holds both formats."""
        return False

    @property
    def _infers_trained_length(self) -> bool:
        """Whether `rope_scaling` omits the model's original context length, though its type needs one."""
        scaling = self.rope_scaling or {}
        has_ramp = scaling.get("rope_type") in RAMPED_KINDS and scaling["factor"] != 1
        return has_ramp and TRAINED_LENGTH not in scaling

    def fields_for_export(self, folder: str, revision: str | None) -> dict[str, Any]:
        """Return paths under `folder` for its adapter and its folder. A model on the hub keeps its name."""
        adapter = {"adapter": f"{folder}/adapter", "train": False} if self.adapter else {}
        if not is_folder_revision(revision):
            return adapter
        return adapter | {"name": f"{folder}/{Path(self.name).name or 'model'}", "revision": None}

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """Return the keyed settings, with the number type, RoPE scaling and template arguments."""
        return super().keyed_settings(model_id) | {
            "dtype": None if self.dtype == "auto" else self.dtype,
            "rope_scaling": self.rope_scaling or None,
            RAMP: "from the trained length" if self._infers_trained_length else None,
            "chat_template_kwargs": self.chat_template_kwargs or None,
        }


class TransformersEntry(LocalEntry):
    """The entry of a model that runs in transformers, which is the default."""

    module = "transformers.backend"
    requirement = f"transformers>={OLDEST_TRANSFORMERS}"
    oldest_version = OLDEST_TRANSFORMERS
    is_in_main_environment = True
    runs_seq2seq = True
    kinds = (*LocalEntry.kinds, *_PROBES)

    backend: Literal["transformers"] = "transformers"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """`cpu`, `cuda` or `mps`."""
    language_codes: dict[str, str] = Field(default_factory=dict)
    """A translation model's own code for a language, as in `{por-BR: pt}`, or a prefix that ends in
    `{text}`."""

    @property
    def gpus_needed(self) -> int:
        """One GPU with `device: cuda`, and otherwise none."""
        return int(self.device == "cuda")

    def serves(self, kind: str) -> bool:
        """Return whether it serves this kind of call.

        Attention and knockout calls reproduce an earlier answer, so they need greedy decoding.
        """
        return super().serves(kind) and not (kind in _PROBES and self.temperature)


class VllmEntry(LocalEntry):
    """The entry of a model that runs in vLLM."""

    module = "vllm"
    requirement = "vllm==0.32.0"
    reads_mistrals_format = True

    backend: Literal["vllm"]
    gpus: Count = 1
    """Cards for one job, by tensor parallelism."""
    engine_args: dict[str, JsonValue] = Field(default_factory=dict)
    """Passed to `vllm.LLM`. Those for speed or memory alone ask nothing again."""
    batch_invariant: bool = False
    """Slower GPU kernels, with which an answer does not depend on its batch."""

    @property
    def gpus_needed(self) -> int:
        """The entry's `gpus`."""
        return self.gpus

    @property
    def prefers_mistrals_format(self) -> bool:
        """Whether `load_format` leaves vLLM to choose Mistral's format."""
        return self.engine_args.get("load_format", "auto") in ("auto", "mistral")

    @field_validator("engine_args")
    @classmethod
    def _leave_our_arguments(cls, arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
        """Refuse an engine argument that another key of the entry sets."""
        for name in arguments.keys() & _OWN_KEY_FOR.keys():
            raise ValueError(f"'{name}' cannot be set here. Use {_OWN_KEY_FOR[name]} in its place.")
        return arguments

    def keyed_settings(self, model_id: str) -> dict[str, Any]:
        """Return the keyed settings, with the engine's arguments except those for speed and memory."""
        keyed = {name: value for name, value in self.engine_args.items() if name not in _UNKEYED_ENGINE_ARGS}
        return super().keyed_settings(model_id) | {
            "engine_args": keyed or None,
            "batch_invariant": self.batch_invariant or None,
        }


def is_folder_revision(revision: str | None) -> bool:
    """Return whether this revision is the digest of a local folder, and not a commit on the hub."""
    return revision is not None and revision.startswith("folder-")
