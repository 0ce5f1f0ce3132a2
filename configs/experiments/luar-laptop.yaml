# The paper's experiments on one small model, in under an hour:
#   authorship experiment luar-laptop --set reddit=PATH --set blogs=PATH
# Each row changes one thing in the first, and has the same steps.
title: LUAR's experiments at a laptop's size
variables: {reddit: data/reddit-1k, blogs: data/blogs}
compare: true
options:
  task: retrieval
  config: [cpu.yaml]
  validations: 1
  model.backbone: sentence-transformers/all-MiniLM-L6-v2  # a layer costs a quarter of distilroberta's
  model.learning_rate: 6.0e-4
  model.excerpts: {tokens: 32, at_least: 12, at_most: 12, averaged: 1}
  model.sampler.max_documents: 8
  model.sampler.cross_topic: 0  # the paper does not sample by topic
  model.sampler.same_topic: 1
  trainer.max_steps: 120
  trainer.max_time: null
metrics: [recall@8]
axes:
  tested on:
    reddit: &reddit {config: [reddit.yaml], data.path: "${reddit}"}
    blogs: &blogs {config: [blogs.yaml], data.path: "${blogs}"}
  encoder:
    trained on Reddit: {checkpoint: {train: *reddit}}
    untrained: {checkpoint: {train: {<<: *reddit, trainer.max_steps: 0}}}
    TF-IDF: {method: tfidf}
    trained on blogs: {checkpoint: {train: *blogs}}
    trained on both:
      checkpoint:
        train:
          config: [multidomain.yaml]
          data.mix:
            - {path: "${reddit}", min_documents: 100, passage_characters: null, max_queries: 1}
            - {path: "${blogs}", max_queries: 1}
    100 authors: {checkpoint: {train: {<<: *reddit, data.training_authors: 100}}}
    convolutional: {checkpoint: {train: {<<: *reddit, model.convolutions: [2, 3, 4], model.learning_rate: 1.0e-3}}}
    45% of subwords masked: {checkpoint: {train: {<<: *reddit, model.masking: {probability: 0.45}}}}
    45% of words masked: {checkpoint: {train: {<<: *reddit, model.masking: {kind: word, probability: 0.45}}}}
    rare words masked: {checkpoint: {train: {<<: *reddit, model.masking: {kind: rare-word, probability: 1}}}}
