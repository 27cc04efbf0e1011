# Layers over the defaults in config.py, applied in order. `source` says where a value of `paper` comes from.

- when: {preset: [quick, best], data: demo}  # needs no download
  set: {backbone: pixels}

- when: {preset: best}
  set: {epochs: 6, inference_steps: 6, positions: true, width: 128, memory_size: 384, memory_rate: 10, view_start: 0.5,
        kin_metric: true, kin_pull: 0.1}

- when: {preset: paper}
  source: paper
  set:
    views: 12
    neighbours: 4
    bidirectional: false
    hidden_share: 0
    positions: false
    backbone: vgg19
    backbone_size: 224
    depth_views: false
    components: 0
    width: 4096
    memory_size: 4096
    memory_std: 0.02
    memory_at: first
    view_start: 0
    kin_metric: false
    kin_pull: 0
    weight_std: 0.02
    alpha: 3
    beta: 0.05
    balanced: false
    u_channels: [256, 128, 64, 3]
    d_channels: [64, 128, 256, 512]

- when: {preset: paper}
  source: guess
  set:
    epochs: 200
    batch_size: 8
    learning_rate: 2e-4
    memory_rate: 5e-4  # as in a later paper by the same authors
    decay: false
    deep_u_channels: [256, 256, 128, 64, 32, 3]
    inference_steps: 200

- when: {data: views}  # pictures have no depth
  set: {depth_views: false}
