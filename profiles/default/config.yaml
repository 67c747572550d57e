# Snakemake applies this to every run, beside any --profile. Keep resources out: they would replace that profile's.
keep-going: true # one broken model holds up no other
rerun-incomplete: true # answers are safe in the store, so a killed job simply runs again
nolock: true # the workflow takes a lock of its own, which ends with the process
scheduler: greedy # starts no solver for each job
