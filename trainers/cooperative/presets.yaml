# Layers over the defaults in config.py, which are `quick`. They apply in order.

- when: {preset: best}
  set: {epoch_size: 16000, refiner_every: 8, narrowing: 0.65, thickening: 1.4}

- when: {preset: paper}
  source: guess  # the layers and rates are said to be the authors', but could not be checked against a source
  set: {channels: [64, 128, 256], kernels: [9, 7, 4], strides: [2, 2, 2], hidden: [], activation: relu,
        weight_std: 0.001, signed: true, centred: false, clamp: false, learning_rate: 0.001, beta1: 0.4, decay: false,
        coarse_factor: 1, coarse_power: 1, latents: 100, generator_hidden: [], generator_channels: [256, 128, 64],
        generator_rate: 0.0003, generator_beta1: 0.6, draft_noise: 0.3, batch_size: 50, chains: 50, step_size: 0.1,
        steps: 20, noise_epochs: 100, epochs: 1000, epoch_size: 0, narrowing: 1, thickening: 1}
