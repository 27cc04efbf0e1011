title: "Cooperative training: Langevin step size by number of steps"
trainer: cooperative
data: {modelnet10: demo}
base: {category: chair}
expects_divergence: true

cells:
  for-controls: {step_size: 0.2, steps: 10}  # any run that ends gives the same controls

tables:
  - name: cooperative-steps-probability
    title: "Cooperative training: class probability by step size and steps"
    metric: class_probability
    rows: &rows
      - {label: "step size {step_size}", grid: {step_size: [0.01, 0.2, 2]}}
    columns: &columns
      - {label: "{steps} steps", grid: {steps: [2, 10, 20]}}
    figures: [heat-map]
    controls: &controls
      - {label: Copied training shapes, cell: for-controls, readout: copied}
      - {label: Mean shape, cell: for-controls, readout: mean_shape}

  - name: cooperative-steps-coverage
    title: "Cooperative training: coverage by step size and steps"
    metric: coverage
    rows: *rows
    columns: *columns
    controls: *controls
    figures: [heat-map]
