"""The `vllm` back end streams token ids through vLLM's offline engine and its prefix cache."""

import os
import re
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from crossneedle.config.local import VllmEntry
from crossneedle.domain.calls import Call, MarginPayload
from crossneedle.domain.errors import UserError
from crossneedle.inference.backends.local.adapters import adapter_config
from crossneedle.inference.backends.local.loading import (
    adapter_of,
    checked_window,
    cpu_has_bfloat16,
    engine_details,
    explained_loading,
    files_of,
)
from crossneedle.inference.backends.local.name_tree import NameTree, Tokens
from crossneedle.inference.backends.local.rope import own_window, rope_overrides
from crossneedle.inference.backends.local.tokens import Codec, EncodedCall, overflow_reply
from crossneedle.inference.protocol import Model, Save

_CHUNK_ON_GPU = 256
_CHUNK_ON_CPU = 32
_CPU_CACHE_BYTES = 2 * 2**30
# Only whole blocks are reused, and this is the smallest that the CPU kernels take.
_CPU_BLOCK_SIZE = 32
_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
_ADVICE = "If memory ran out, lower `max_model_len` or raise `gpus` in its entry. The job's log has more."
_TOO_MANY_SEQUENCES = re.compile(r"lower max_num_seqs to at most ([1-9]\d*)")
# The job has sent its own output, and so its children's, to its log.
_LOG = Path("/proc/self/fd/2")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# The last line of a traceback, after a process's name, the logger's heading for an error, or both.
_EXCEPTION = re.compile(
    r"^(?:\([^()\n]*pid=\d+\) |(?=ERROR ))(?:ERROR [^\]\n]*\] )?([\w.]*(?:Error|Exception|Failed): .+)",
    re.MULTILINE,
)
_ONLY_POINTS_ON = re.compile("root cause", re.IGNORECASE)
_MOST_CAUSES = 3

_Branch = tuple[Call, NameTree, Tokens]


class _VllmBackend:
    """A running vLLM engine with one model loaded."""

    def __init__(self, model: Model, entry: VllmEntry) -> None:
        os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
        # A forked engine would inherit this job's locks, and keep them if the job were killed.
        os.environ.setdefault("VLLM_WORKER_MULTIPROC_METHOD", "spawn")
        # FlashInfer's sampler compiles a kernel as the engine starts, and few machines have nvcc for that.
        os.environ.setdefault("VLLM_USE_FLASHINFER_SAMPLER", "0")
        # The entry decides, since this is part of an answer's key.
        os.environ["VLLM_BATCH_INVARIANT"] = str(int(entry.batch_invariant))
        with explained_loading(model, "Check its installation. The job's log has more."):
            import torch
            import vllm
            from vllm.platforms import current_platform

        on_cpu = current_platform.is_cpu()
        if on_cpu and entry.batch_invariant:
            raise UserError(
                f"vLLM has batch-invariant kernels for GPUs alone, and {entry.name} runs on a CPU here.\n"
                "Remove `batch_invariant` from its entry. `chunk_size: 1` asks one query at a time."
            )
        if on_cpu:
            # Two more processes would take the model's cores, and triple the time to start.
            os.environ.setdefault("VLLM_ENABLE_V1_MULTIPROCESSING", "0")
            if entry.engine_args.get("enforce_eager", True):
                # Or log-probabilities compile a kernel with CmdStan's compiler, and fail to load it.
                torch.compiler.set_stance("force_eager")
        folder, adapter = files_of(model), adapter_of(model)
        with explained_loading(model, _ADVICE):
            self._llm = _start_engine(vllm.LLM, entry, folder, on_cpu)
        self._adapter = adapter and _lora_request(adapter)
        self._engine = self._llm.llm_engine
        self._entry = entry
        self._codec = Codec(self._llm.get_tokenizer(), entry)
        self._window = int(self._engine.model_config.max_model_len)
        self._chunk_size = _chunk_size(entry, on_cpu)
        device, dtype = "cpu" if on_cpu else "cuda", self._engine.model_config.dtype
        self._details = engine_details(vllm, self._window, device, dtype)

    def answer(self, calls: Sequence[Call], save: Save) -> None:
        """Save the model's reply to each call, and then shut the engine down."""
        with _explained_failures(self._entry):
            self._stream(calls, save)

    def _stream(self, calls: Sequence[Call], save: Save) -> None:
        """Keep a chunk of calls in the engine until all are answered.

        On a GPU the engine has its own process, so it computes while the next prompts are tokenised.
        """
        waiting = deque(calls)
        answers: dict[str, EncodedCall] = {}
        branches: dict[str, _Branch] = {}

        def ask(call: Call) -> None:
            if not (encoded := self._codec.encode(call)).fits(self._window):
                save(call, overflow_reply(encoded, self._details))
            elif encoded.names:
                branches.update(self._send_margin(encoded))
            else:
                answers[call.key] = encoded
                self._send(call.key, encoded.ids, self._sampling(encoded))

        try:
            if self._adapter:
                self._check_adapter()
            if any(isinstance(call.payload, MarginPayload) or call.fork_search for call in calls):
                self._check_log_probabilities()
            while True:
                while waiting and len(answers) + len(branches) < self._chunk_size:
                    ask(waiting.popleft())
                if not answers and not branches:
                    return
                for output in self._engine.step():
                    if output.request_id in branches:
                        self._take_branch(output, branches.pop(output.request_id), save)
                    elif following := self._take_answer(output, answers, save):
                        ask(following)
        finally:
            self._engine.engine_core.shutdown()

    def _send(self, request_id: str, ids: list[int], sampling: Any) -> None:
        prompt = {"type": "token", "prompt_token_ids": ids}
        self._engine.add_request(request_id, prompt, sampling, lora_request=self._adapter)

    def _check_adapter(self) -> None:
        """Raise if the adapter changes nothing. vLLM passes over weights whose names it cannot place."""
        from vllm.sampling_params import SamplingParams

        sampling = SamplingParams(temperature=0, max_tokens=1, logprobs=1, detokenize=False)
        prompt = {"prompt_token_ids": self._llm.get_tokenizer().encode("One, two,")}
        plain, adapted = (
            self._llm.generate([prompt], sampling, lora_request=one, use_tqdm=False)[0].outputs[0].logprobs
            for one in (None, self._adapter)
        )
        if plain == adapted:
            raise UserError(
                f"The adapter in {self._entry.adapter} changes nothing in {self._entry.name} under vLLM.\n"
                "Set `name` to the model that it was trained on, or use `backend: transformers`."
            )

    def _check_log_probabilities(self) -> None:
        """Raise if the engine is set to give anything but raw log-probabilities."""
        if self._engine.model_config.logprobs_mode != "raw_logprobs":
            raise UserError(
                f"A margin needs the plain log-probabilities of {self._entry.name}. "
                "Remove `logprobs_mode` from its `engine_args`."
            )

    def _send_margin(self, encoded: EncodedCall) -> dict[str, _Branch]:
        """Ask for the probabilities of both values' spellings, and return what was sent, by request id.

        The spellings form a tree of tokens, and each branch of it takes one request.
        """
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        sent, tree = {}, encoded.name_tree()
        for number, (start, tokens) in enumerate(tree.branches.items()):
            sampling = SamplingParams(
                temperature=0,
                max_tokens=1,
                logprob_token_ids=sorted(tokens),
                detokenize=False,
                output_kind=RequestOutputKind.FINAL_ONLY,
            )
            request_id = f"{encoded.call.key}.{number}"
            self._send(request_id, [*encoded.ids, *start], sampling)
            sent[request_id] = encoded.call, tree, start
        return sent

    def _take_branch(self, output: Any, branch: _Branch, save: Save) -> None:
        """Record the log-probabilities of one branch, and save the margin once all of its branches are in."""
        call, tree, start = branch
        found = output.outputs[0].logprobs[0]
        logs = {token: found[token].logprob for token in tree.branches[start]}
        tree.record(start, logs, output.num_cached_tokens)
        if tree.complete:
            save(call, self._codec.margin_reply(tree, self._details))

    def _sampling(self, encoded: EncodedCall) -> Any:
        """Return vLLM's sampling parameters for a call that generates text."""
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        watched = encoded.call.stop is not None
        return SamplingParams(
            temperature=self._entry.temperature or 0,
            top_p=self._entry.top_p or 1,
            seed=encoded.sampling_seed(self._entry) if self._entry.temperature else None,
            max_tokens=encoded.call.limits.answer_budget,
            detokenize=False,
            # vLLM's stop strings would also stop at a line break before any text, so we watch it grow.
            output_kind=RequestOutputKind.CUMULATIVE if watched else RequestOutputKind.FINAL_ONLY,
        )

    def _take_answer(self, output: Any, in_flight: dict[str, EncodedCall], save: Save) -> Call | None:
        """Save the answer in an engine's output if it has ended, and return any call that is to follow it."""
        encoded = in_flight.get(output.request_id)
        if encoded is None:
            return None
        answer = output.outputs[0]
        if not output.finished:
            if not self._codec.has_ended(encoded, answer.token_ids):
                return None
            self._engine.abort_request([output.request_id])
        elif answer.finish_reason not in ("stop", "length"):
            raise RuntimeError(f"vLLM ended a request for the reason '{answer.finish_reason}'.")
        del in_flight[output.request_id]
        stopped = answer.finish_reason == "stop"
        cached = output.num_cached_tokens
        reply = self._codec.reply(
            encoded, answer.token_ids, stopped=stopped, cached=cached, details=self._details
        )
        return save(encoded.call, reply)


def _explained_failures(entry: VllmEntry) -> AbstractContextManager[None]:
    """Return a context in which a failure of the engine is reported with its cause from the log."""
    return causes_from_log(f"vllm failed with {entry.name}", _ADVICE)


def _chunk_size(entry: VllmEntry, on_cpu: bool) -> int:
    """Return how many requests may be in the engine at once."""
    return entry.chunk_size or (_CHUNK_ON_CPU if on_cpu else _CHUNK_ON_GPU)


def _start_engine(engine_class: Any, entry: VllmEntry, folder: Path, on_cpu: bool) -> Any:
    """Start the engine, and once more with fewer sequences if a hybrid model's cache cannot hold them all."""
    arguments = _engine_arguments(entry, folder, on_cpu)
    try:
        with _explained_failures(entry):
            return engine_class(str(folder), **arguments)
    except (UserError, ValueError, RuntimeError) as error:
        # How many fit is known only once the weights are loaded.
        limit = _TOO_MANY_SEQUENCES.search(str(error))
        if limit is None or "max_num_seqs" in entry.engine_args:
            raise
    with _explained_failures(entry):
        return engine_class(str(folder), **arguments | {"max_num_seqs": int(limit[1])})


def _engine_arguments(entry: VllmEntry, folder: Path, on_cpu: bool) -> dict[str, Any]:
    """Return the keyword arguments of `vllm.LLM` for this entry."""
    arguments: dict[str, Any] = {
        "dtype": entry.dtype,
        "max_model_len": entry.max_model_len,
        "tensor_parallel_size": entry.gpus,
        "enable_prefix_caching": True,
        # Without this, a model with a sliding window computes a haystack again for its second question.
        "prefix_cache_retention_interval": None,
        **(_cpu_arguments(entry) if on_cpu else {}),
        **(_adapter_arguments(entry.adapter) if entry.adapter else {}),
        **entry.engine_args,
    }
    # vLLM's default is up to 1,024, and a hybrid model needs a block of its cache for each.
    sequences = _chunk_size(entry, on_cpu)
    arguments.setdefault("max_num_seqs", min(sequences, arguments.get("max_num_batched_tokens") or sequences))
    if entry.rope_scaling:
        from transformers import AutoConfig

        config = AutoConfig.from_pretrained(folder)
        overrides = rope_overrides(config.get_text_config(), entry)
        trained = overrides["max_position_embeddings"]
        window = checked_window(entry, trained)
        if overrides["rope_parameters"]["rope_type"] == "dynamic":
            # vLLM's table of dynamic positions ends at `max_position_embeddings`, whatever the window.
            overrides["rope_parameters"].setdefault("max_trained_positions", trained)
            overrides["max_position_embeddings"] = own_window(entry, trained)
            arguments["max_model_len"] = window
        nested = overrides if config.get_text_config() is config else {"text_config": overrides}
        arguments["hf_overrides"] = {**nested, **arguments.get("hf_overrides", {})}
    return arguments


def _adapter_arguments(folder: Path) -> dict[str, Any]:
    """Return the engine's arguments for an adapter. vLLM makes room for only a few ranks."""
    rank = adapter_config(folder).largest_rank
    return {"enable_lora": True, "max_lora_rank": next((one for one in _LORA_RANKS if one >= rank), rank)}


def _lora_request(folder: Path) -> Any:
    """Return what has vLLM apply an adapter to a request."""
    from vllm.lora.request import LoRARequest

    return LoRARequest("adapter", 1, str(folder))


def _cpu_arguments(entry: VllmEntry) -> dict[str, Any]:
    """Return the engine's defaults on a CPU, where vLLM's own take minutes and nearly all memory."""
    return {
        "dtype": "float32" if entry.dtype == "auto" and not cpu_has_bfloat16() else entry.dtype,
        "enforce_eager": True,
        "kv_cache_memory_bytes": _CPU_CACHE_BYTES,
        "block_size": _CPU_BLOCK_SIZE,
    }


@contextmanager
def causes_from_log(failure: str, advice: str) -> Iterator[None]:
    """Turn an exception into an error for the user, with the causes that vLLM's processes logged.

    They print a cause to the job's log, and do not tell their parent. An exception for which the log has no
    cause passes unchanged.
    """
    start = _LOG.stat().st_size if _LOG.is_file() else None
    try:
        yield
    except UserError:
        raise
    except Exception:
        causes = [] if start is None else _causes(_LOG.read_bytes()[start:].decode(errors="replace"))
        if not causes:
            raise
        traceback.print_exc()
        raise UserError(
            "\n".join([f"{failure}:", *(f"  {cause:.600}" for cause in causes), advice])
        ) from None


def _causes(log: str) -> list[str]:
    """Return the first few errors in a log, since each process that waits on a failed one fails too."""
    distinct = dict.fromkeys(line.strip() for line in _EXCEPTION.findall(_COLOUR.sub("", log)))
    return [line for line in distinct if not _ONLY_POINTS_ON.search(line)][:_MOST_CAUSES]


def open_backend(model: Model) -> _VllmBackend:
    """Start a vLLM engine for the model."""
    assert isinstance(model.entry, VllmEntry)
    return _VllmBackend(model, model.entry)
