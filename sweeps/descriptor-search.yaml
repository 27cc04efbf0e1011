title: "3D DescriptorNet: a search for recovery's step size, steps and rate"
trainer: descriptor
data: {modelnet10: demo}
base: {task: recovery}
expects_divergence: true

search:
  metric: val_recovery_error
  trials: 8
  rungs: [1, 2]
  ranges:
    step_size: {low: 0.03, high: 0.6, log: true}
    steps: {low: 2, high: 8}
    learning_rate: {low: 3e-4, high: 2e-2, log: true}
