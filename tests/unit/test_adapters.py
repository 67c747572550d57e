"""Training and applying adapters, on tiny models with random weights."""

import json
import shutil
from contextlib import chdir

import pytest
import torch
from safetensors.torch import load_file, save_file

from crossneedle.domain.errors import UserError
from crossneedle.inference.plans import Plan, ShardNeeds
from crossneedle.inference.runs import WorkflowRun
from crossneedle.inference.stages.listing import GIVEN_CORPUS, RUN, TRAINING
from crossneedle.inference.stages.loop import plan_calls
from crossneedle.inference.training import job
from crossneedle.inference.training.trainer import EncodedExample, Trainer, has_diverged
from crossneedle.runner.material import read_material
from support.adapters import tiny_study
from support.stages import InProcess
from support.tiny_models import save_tiny_model


def study_in(folder, kind="llama", **train):
    folder.mkdir(exist_ok=True)
    return InProcess(folder, tiny_study(folder, kind, **train))


def planned(study, on_cluster=False, **changes):
    """Return the plan of its training."""
    with chdir(study.folder):
        settings = study.checked(**changes)
        read_material(settings).save(study.results / GIVEN_CORPUS)
        WorkflowRun.begin(study.results / RUN, asks_gate=False, on_cluster=on_cluster)
        plan = Plan(TRAINING.plan_folder(study.results, "cured"))
        plan_calls(study.results, json.loads(json.dumps(TRAINING.job_settings(settings, "cured"))), plan, [])
    assert not plan.problem
    return plan


def adapter_of(study):
    (folder,) = (study.store / "adapters").iterdir()
    return folder


def weights_of(study):
    return load_file(adapter_of(study) / "adapter_model.safetensors")


def with_entry(study, **changes):
    entry = study.settings["model_catalog"]["cured"] | changes
    return {"model_catalog": {"cured": {key: value for key, value in entry.items() if value is not None}}}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    study = study_in(tmp_path_factory.mktemp("trained"))
    study.before = study.forecast()
    study.run()
    return study


@pytest.fixture
def own(trained, tmp_path):
    """A study of a copy of the trained adapter, with a copy of the store."""
    shutil.copytree(adapter_of(trained), tmp_path / "mine")
    shutil.copytree(trained.store, tmp_path / "store")
    return InProcess(tmp_path, trained.settings | with_entry(trained, train=None, adapter="mine"))


def test_the_plan_counts_the_training_until_it_is_stored_and_nothing_is_made_twice(trained):
    (training, answers), (stored, answered) = trained.before, trained.forecast()
    assert (training.task, training.stored, answers.stored, answers.counted) == ("training", 0, 0, "exact")
    assert 0 < training.tree_tokens_left < training.prompt_tokens
    assert (stored.stored, stored.tree_tokens_left, answered.stored) == (training.queries, 0, 8)
    assert not planned(trained).shards()


def test_the_adapter_is_a_plain_peft_folder_whose_card_holds_no_path_or_passage(trained):
    from peft import PeftModel
    from transformers import AutoModelForCausalLM

    folder = adapter_of(trained)
    PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(trained.folder / "tiny"), folder)
    texts = {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".safetensors"}
    assert texts.keys() == {"README.md", "adapter_config.json", "trained_on.json"}
    assert '"conflicts": "lessons.tsv"' in texts["README.md"]
    assert '"licence": "private"' in texts["README.md"]
    assert not any(secret in text for text in texts.values() for secret in (str(trained.folder), "depot"))
    assert len({path.stat().st_mode for path in folder.iterdir()}) == 1


def test_training_teaches_the_form_of_its_answers(trained, tmp_path):
    plain = InProcess(tmp_path, trained.settings | with_entry(trained, train=None))
    plain.run()
    assert not plain.answers()["response"].str.contains(r"^[\d /]+$").any()
    assert trained.answers()["response"].str.contains(r"^[\d /]+$").all()


def test_a_copy_of_the_adapter_has_its_answers_and_other_weights_do_not(own, trained):
    assert own.run() == 0
    assert own.answers()["response"].equals(trained.answers()["response"])
    file = own.folder / "mine" / "adapter_model.safetensors"
    save_file({name: -one if "lora_B" in name else one for name, one in load_file(file).items()}, file)
    assert own.run() == 8
    assert not own.answers()["response"].equals(trained.answers()["response"])


def test_a_copy_of_the_adapter_is_not_measured_on_what_it_was_trained_on(own, trained):
    with pytest.raises(UserError, match="The adapter of cured was trained on 2 of the 2 facts"):
        own.run(conflicts=trained.settings["model_catalog"]["cured"]["train"]["conflicts"])


def test_an_adapter_that_would_be_applied_in_part_or_not_at_all_is_refused(own):
    folder = own.folder / "mine"
    weights = load_file(folder / "adapter_model.safetensors")
    save_file(
        {name.replace("layers.1", "layers.7"): one for name, one in weights.items()},
        folder / "adapter_model.safetensors",
    )
    with pytest.raises(UserError, match="does not fit this model"):
        own.run()
    (folder / "adapter_config.json").write_text('{"peft_type": "PROMPT_TUNING"}')
    with pytest.raises(UserError, match="only LoRA"):
        own.run()
    with pytest.raises(UserError, match="is no folder with adapter_config"):
        own.run(**with_entry(own, adapter="missing"))


def test_the_export_of_a_trained_model_reruns_with_no_model_and_no_training_text(trained, tmp_path):
    colleague = trained.export(tmp_path / "sent")
    assert colleague.run() == 0
    assert colleague.answers()["response"].equals(trained.answers()["response"])
    assert not any(b"depot" in path.read_bytes() for path in (trained.results / "export").rglob("*.*"))


def test_all_that_makes_an_adapter_is_in_its_key_and_nothing_else(tmp_path):
    study = study_in(tmp_path, examples=6)
    entry = study.settings["model_catalog"]["cured"]

    def folder(**changes):
        return job.adapter_folder(planned(study, model_catalog={"cured": entry | changes}).model)

    first = folder()
    assert folder(backend="vllm", answer_budget=5, temperature=0.5) == first
    changes = [{"rank": 2}, {"learning_rate": 0.002}, {"seed": 2}, {"examples": 30}, {"prompt": "open"}]
    others = [folder(train=entry["train"] | one) for one in changes]
    others.append(folder(name=str(save_tiny_model(tmp_path / "other", seed=1))))
    table = tmp_path / "lessons.tsv"
    table.write_text(table.read_text().replace("vans", "cars"))
    assert len({first, *others, folder()}) == 8


@pytest.mark.parametrize(
    ("entry", "gpus"), [({}, 1), ({"backend": "vllm", "gpus": 4}, 1), ({"device": "cpu"}, 0)]
)
def test_on_a_cluster_it_asks_for_a_gpu_unless_the_entry_says_cpu(tmp_path, entry, gpus):
    study = study_in(tmp_path)
    plan = planned(study, on_cluster=True, **with_entry(study, **entry))
    (mark,) = plan.marks()
    assert (mark.suffix, ShardNeeds.read(plan, mark.stem).gpus) == (".shard", gpus)


def test_a_training_that_is_stopped_goes_on_and_ends_with_the_same_weights(tmp_path, monkeypatch):
    unbroken, study = (study_in(tmp_path / name, examples=20) for name in ("unbroken", "stopped"))
    unbroken.run()
    step, steps = Trainer.step, []

    def stopping(self, examples):
        steps.append(self.done)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return step(self, examples)

    monkeypatch.setattr(Trainer, "step", stopping)
    monkeypatch.setattr(job, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        study.run()
    assert adapter_of(study).suffix == ".checkpoint"
    study.run()
    assert steps[:6] == [0, 1, 2, 3, 3, 4]
    torch.testing.assert_close(weights_of(study), weights_of(unbroken), atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["llama", "sliding_window", "all_sliding", "gpt2", "recurrent"])
def test_a_step_has_the_loss_of_its_examples_taken_one_by_one(tmp_path, kind):
    trainer = Trainer(planned(study_in(tmp_path, kind)).model, 10)
    shared = list(range(40))
    examples = [
        EncodedExample([*shared, 50, 51], [7, 256]),
        EncodedExample([*shared[:20], 60], [9, 256]),
        EncodedExample([*shared, 50, 51], [7, 8, 256]),
        EncodedExample([*shared, 50, 51], [7, 256]),
    ]

    def loss_of(prompt, answer):
        labels = torch.tensor([[-100] * len(prompt) + answer])
        return (
            len(answer) * trainer.loaded.network(torch.tensor([prompt + answer]), labels=labels).loss.item()
        )

    expected = sum(loss_of(*one) for one in examples) / len(examples)
    assert trainer.step(examples) == pytest.approx(expected, rel=1e-4)
    assert sum(loss_of(*one) for one in examples) / len(examples) < expected


def test_a_loss_that_climbs_back_is_a_divergence_and_noise_is_not():
    learning = [16, 17, 9, 8, 4, 4, 3, 3, 3, 2, *[2, 1, 3] * 10]
    assert has_diverged([*learning, *[20] * 5])
    assert not has_diverged([*learning, 20, 2])
    assert not has_diverged([*learning, *[0.1] * 20, *[1] * 10])


def test_a_failed_training_is_the_reason_why_its_model_did_not_finish(tmp_path):
    study = study_in(tmp_path, "llama")
    table = tmp_path / "lessons.tsv"
    table.write_text(table.read_text().replace("vans.", "vans." + " And so on." * 400))
    with pytest.raises(UserError, match=r"An example has [\d,]+ tokens, and the window"):
        study.run()
    assert not (study.store / "adapters").exists()
