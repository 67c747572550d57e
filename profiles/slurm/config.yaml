# A Slurm cluster: ./run --configfile my.yaml --profile profiles/slurm
# Only model work is submitted. Each shard asks for its own GPUs, memory and time; docs/guides/run-on-a-cluster.md tells how.
executor: slurm
jobs: 50
local-cores: 2
latency-wait: 60

# Your site's settings. Put them here, or pass them: --default-resources slurm_account=NAME slurm_partition=NAME
# default-resources:
#   slurm_account: my-account
#   slurm_partition: gpu
