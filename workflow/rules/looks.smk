# For a gate that stops early. Needs the queries, and the calls of each look. Makes the queries of the next, and
# at last those that the study's results are of.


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
