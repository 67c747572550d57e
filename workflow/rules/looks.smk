# For a gate that stops early. Needs the queries, and the calls of each look. Makes the queries of the next, and
# at last those that the study's results are of.

from itertools import count


def calls_of_look(look):
    """Return the finished calls of every stage and model at a look."""
    return [
        file
        for stage, model_id in stages_of(SETTINGS)
        if look and stage.runs_at_looks
        for file in finished_calls(stage, model_id, look)
    ]


def last_look():
    """Return the number of the look after which no row wants more facts."""
    for look in count(1):
        if not os.path.getsize(checkpoints.choose_facts.get(look=look + 1).output.asked):
            return look


def settings_of_calls(wildcards):
    """Return the settings of each model that a look calls, with the digests of its files."""
    stages = [(stage, model_id) for stage, model_id in stages_of(SETTINGS) if stage.runs_at_looks]
    return canonical_json([stage.job_settings(SETTINGS, model_id)["model"] for stage, model_id in stages])


if SETTINGS.stops_early:

    # The looks are made again all together or not at all: the first deletes the others.
    checkpoint choose_facts:
        input:
            design=DESIGN,
            queries=QUERIES,
            calls=lambda wildcards: calls_of_look(int(wildcards.look) - 1),
        output:
            asked=f"{RESULTS}/{looks.asked_by('{look}')}",
        log:
            f"{LOGS}/choose_facts_{{look}}.log",
        wildcard_constraints:
            look="[0-9]+",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=settings_json(),
            labels=label_contents,
            calls=settings_of_calls,
        script:
            "../scripts/choose_facts.py"

    rule end_looks:
        input:
            looks=lambda wildcards: [f"{RESULTS}/{looks.asked_by(one+1)}" for one in range(last_look())],
            end=lambda wildcards: f"{RESULTS}/{looks.asked_by(last_look()+1)}",
        output:
            asked=f"{RESULTS}/{looks.ASKED}",
        log:
            f"{LOGS}/end_looks.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=settings_json(),
            labels=label_contents,
        script:
            "../scripts/end_looks.py"
