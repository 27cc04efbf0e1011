# Layers over the defaults in config.py, which are `quick` synthesis. They apply in order.
# `source` says where a value of `paper` comes from: the paper's slides, the authors' code, or our guess.

- when: {preset: best, task: synthesis}
  set: {epoch_size: 16000, refiner_every: 8, narrowing: 0.9, sample_steps: 100}

- when: {preset: [quick, best], task: [recovery, superres, features]}
  set: {centred: false, coarse_factor: 1, coarse_power: 1, start: guess, persistent: false, shared_read_out: true, hidden: [],
        channels: [32, 32], kernels: [6, 4], strides: [2, 2], batch_size: 8, step_size: 0.15, learning_rate: 3e-3}

- when: {preset: quick, task: recovery}
  set: {epochs: 5, epoch_size: 384, steps: 5}
- when: {preset: best, task: recovery}
  set: {epochs: 10, epoch_size: 800, steps: 10}

- when: {task: superres}
  set: {resolution: 64}
- when: {preset: [quick, best], task: superres}
  set: {epochs: 5, epoch_size: 640, steps: 2, crop: 24, channels: [64, 32], kernels: [8, 3], strides: [4, 1],
        step_size: 0.3, learning_rate: 4e-3, beta1: 0.9, objective: denoising}
- when: {preset: best, task: superres}
  set: {epochs: 12, epoch_size: 1280, crop: 32, steps: 3, channels: [128, 32]}

- when: {preset: [quick, best], task: features}
  set: {channels: [128], kernels: [8], strides: [2], pooling: [4], activation: relu, patch_filters: true, crop: 16,
        hidden: [32], steps: 4, epochs: 3, epoch_size: 800, filter_rate: 0.01, storey_weight: 3}
- when: {preset: best, task: features}
  set: {channels: [256]}

- when: {preset: paper}
  source: code
  set: {channels: [200, 100], kernels: [16, 6], strides: [3, 2], hidden: [], shared_read_out: false, activation: relu,
        weight_std: 0.001, reference_std: 0.5, signed: false, centred: false, clamp: false, beta1: 0.5, decay: false, coarse_factor: 1,
        coarse_power: 1, epoch_size: 0, crop: 0, patch_filters: false, filter_rate: 1, weight_decay: 0, objective: likelihood,
        narrowing: 1, storey_weight: 0}
- when: {preset: paper}
  source: guess  # the paper is said to give 0.001; the code has 0.01
  set: {learning_rate: 0.001}
- when: {preset: paper, task: [synthesis, features]}
  source: code
  set: {step_size: 0.1, steps: 20, batch_size: 20, epochs: 3000, chains: 25, start: noise, start_std: 1,
        persistent: true, chain_sets: 0, restart_share: 0, noise_epochs: 100, updates: epoch}
- when: {preset: paper, task: synthesis}
  source: guess  # the authors show their persistent chains; a new chain needs a long run
  set: {sample_steps: 2000}
- when: {preset: paper, task: features}
  source: code
  set: {pooling: [4, 2]}
- when: {preset: paper, task: [recovery, superres]}
  source: paper
  set: {persistent: false}
- when: {preset: paper, task: recovery}
  source: code
  set: {step_size: 0.07, steps: 90, batch_size: 50, epochs: 1000, start: flat, noise_epochs: 0}
- when: {preset: paper, task: recovery}
  source: paper
  set: {occlusion: scattered, hidden_share: 0.7, resolution: 32}
- when: {preset: paper, task: superres}
  source: code
  set: {step_size: 0.01, steps: 10, batch_size: 50, epochs: 500, channels: [200], kernels: [16], strides: [3]}
- when: {preset: paper, task: superres}
  source: paper
  set: {resolution: 64, factor: 4, start: flat}
