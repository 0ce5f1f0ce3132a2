# An overlay for a GPU with what paid in cpu.yaml, at full depth: `--config reddit.yaml --config best.yaml`.
# It has not been trained to the end, and its learning rates are not tuned for six layers.
model:
  backbone: distilbert/distilroberta-base
  excerpts: {averaged: 8}
  batch_norm: true
  learning_rate: 1.0e-4
  head_learning_rate: 1.0e-3
  schedule: {decay: linear, warmup: 0.05}
  loss:
    class_path: authorship.SupConLoss
    init_args: {temperature: 0.04}
  sampler:
    class_path: authorship.EpisodeSampler
    init_args: {disjoint: true, cross_topic: 0.5, same_topic: 8}
