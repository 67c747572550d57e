# One machine with several cards: ./run --configfile my.yaml --profile profiles/gpu
# Shards run side by side, each on cards of its own from among those in CUDA_VISIBLE_DEVICES.
cores: all
set-threads:
  answer_shard: 1 # the card does the work, so the number of cards sets how many run
