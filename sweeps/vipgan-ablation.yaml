title: "VIP-GAN, Tables 1, 2 and 5: losses, parameters and the memory"
trainer: vipgan
data: {modelnet10: demo}

cells:
  untrained: {epochs: 0, memory_std: 0.02}
  paper-mechanism: {memory_at: first, hidden_share: 0}

tables:
  - name: vipgan-table-1
    title: "VIP-GAN Table 1: the balance weights (α, β)"
    rows:
      - label: Instance ACC
        metric: instance_accuracy
        published: [92.73, 94.05, 93.50, 92.84, 91.19, 92.51, 83.37, 84.80, 75.77]
      - label: Class ACC
        metric: class_accuracy
        published: [92.23, 93.71, 93.01, 92.50, 90.62, 92.08, 82.05, 83.96, 74.78]
    columns:
      - label: "({alpha}, {beta})"
        grid:
          alpha, beta: [[1, 0.05], [3, 0.05], [5, 0.05], [3, 0.1], [3, 0.01], [3, 0], [0, 0.01], [0, 0]]
      - {label: "(0, 0)C", set: {alpha: 0, beta: 0, deep_u: true}}
    controls: &controls
      - {label: "Frozen views, mean", cell: untrained, readout: view_mean}
      - {label: "Frozen views, max", cell: untrained, readout: view_max}
      - label: Frozen views, concatenated
        cell: untrained
        readout: view_concatenation
        note: relies on aligned shapes, as the memory does only with positions.
      - {label: Untrained memory, cell: untrained}
      - {label: Memory through untrained nets, set: {learning_rate: 0}}
    claims:
      - text: α = 3 is better than α = 1 or 5.
        better: &base [Instance ACC, "(3, 0.05)"]
        than: [[Instance ACC, "(1, 0.05)"], [Instance ACC, "(5, 0.05)"]]
        mechanism: [balanced]
      - text: The adversarial loss should be neither over- nor under-weighted.
        better: *base
        than: [[Instance ACC, "(3, 0.1)"], [Instance ACC, "(3, 0.01)"]]
        mechanism: [balanced, d_channels]
      - text: The discriminator D improves the features.
        better: *base
        than: [[Instance ACC, "(3, 0)"]]
        mechanism: [balanced, d_channels]
      - text: The decoder R improves the features.
        better: [Instance ACC, "(3, 0)"]
        than: [[Instance ACC, "(0, 0)"]]
        mechanism: [u_channels]
      - text: R contributes more than D.
        better: [Instance ACC, "(3, 0)"]
        than: [[Instance ACC, "(0, 0.01)"]]
        mechanism: [balanced, u_channels]
      - text: A deeper U gives worse features.
        better: [Instance ACC, "(0, 0)"]
        than: [[Instance ACC, "(0, 0)C"]]
        mechanism: [deep_u_channels]
    figures: [centres]

  - name: vipgan-table-2
    title: "VIP-GAN Table 2: the parameters"
    rows:
      - label: Instance ACC
        metric: instance_accuracy
        published: [90.53, 47.80, 92.29, 92.51, 94.05, 93.17, 93.50, 92.62, 92.51, 89.10, 93.83]
      - label: Class ACC
        metric: class_accuracy
        published: [89.88, 44.49, 91.73, 92.03, 93.71, 92.91, 93.08, 92.32, 92.22, 88.34, 93.45]
    columns:
      - {label: R, set: {centre_weight: 0, beta: 0}}
      - {label: D, set: {centre_weight: 0, alpha: 0}}
      - {label: "F = {memory_size}", name: quarter F, scale: {memory_size: 0.25}}
      - {label: "F = {memory_size}", name: half F, scale: {memory_size: 0.5}}
      - {label: "F = {memory_size}", name: full F, scale: {memory_size: 1}}
      - {label: "N = {neighbours}", grid: {neighbours: [2, 6]}}
      - {label: "V = {views}", grid: {"views, neighbours": [[6, 4], [3, 2]]}}
      - {label: cGan, set: {conditional: true}}
      - {label: BiDir, set: {bidirectional: true}}
    controls: *controls
    claims:
      - {text: R alone does more than D alone., better: [Instance ACC, R], than: [[Instance ACC, D]]}
      - text: A smaller memory is worse.
        better: &full [Instance ACC, full F]
        than: [[Instance ACC, half F], [Instance ACC, quarter F]]
        mechanism: [memory_size]
      - text: Four neighbours are better than two or six.
        better: *full
        than: [[Instance ACC, N = 2], [Instance ACC, N = 6]]
        mechanism: &mechanism [hidden_share, memory_at]
      - {text: Fewer views are worse., better: *full, than: [[Instance ACC, V = 6], [Instance ACC, V = 3]]}
      - {text: A plain GAN is better than a conditional one., better: *full, than: [[Instance ACC, cGan]]}
      - {text: One direction is better than both., better: *full, than: [[Instance ACC, BiDir]], mechanism: *mechanism}

  - name: vipgan-table-5
    title: "VIP-GAN Table 5: the memory against pooling"
    note: >-
      The paper's mechanism gives the memory at the first step only and hides no neighbours.
      Our recipe hides most of them, which handicaps the columns without a memory.
    rows:
      - label: Our recipe, Ins
        metric: instance_accuracy
        published: &table-5-instance [84.58, 87.22, 81.72, 82.49, 94.05]
      - label: Our recipe, Cla
        metric: class_accuracy
        published: &table-5-class [83.95, 87.38, 80.60, 81.73, 93.71]
      - {label: "Paper's mechanism, Ins", cell: paper-mechanism, metric: instance_accuracy, published: *table-5-instance}
      - {label: "Paper's mechanism, Cla", cell: paper-mechanism, metric: class_accuracy, published: *table-5-class}
    columns:
      - {label: "Zero F, MaxP", set: {zero_memory: true}, readout: max_h}
      - {label: "Zero F, MeanP", set: {zero_memory: true}, readout: mean_h}
      - {label: "Trainable F, MaxP", readout: max_h}
      - {label: "Trainable F, MeanP", readout: mean_h}
      - {label: Memory}
    controls: *controls
    claims:
      - text: The memory is better than pooling h, with or without a trainable F (our recipe).
        better: ["Our recipe, Ins", Memory]
        than: [["Our recipe, Ins", "Zero F, MaxP"], ["Our recipe, Ins", "Zero F, MeanP"],
               ["Our recipe, Ins", "Trainable F, MaxP"], ["Our recipe, Ins", "Trainable F, MeanP"]]
        mechanism: *mechanism
      - text: The memory is better than pooling h, with or without a trainable F (the paper's mechanism).
        better: ["Paper's mechanism, Ins", Memory]
        than: [["Paper's mechanism, Ins", "Zero F, MaxP"], ["Paper's mechanism, Ins", "Zero F, MeanP"],
               ["Paper's mechanism, Ins", "Trainable F, MaxP"], ["Paper's mechanism, Ins", "Trainable F, MeanP"]]
      - text: Pooled h is better without a trainable F (the paper's mechanism).
        better: ["Paper's mechanism, Ins", "Zero F, MeanP"]
        than: [["Paper's mechanism, Ins", "Trainable F, MeanP"]]
    figures: [learning-curves, feature-arithmetic]
