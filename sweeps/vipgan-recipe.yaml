title: "VIP-GAN: from the paper's recipe to ours"
trainer: vipgan
preset: best
data: {modelnet10: demo}

cells:
  untrained: {epochs: 0, memory_std: 0.02}
  adapted: {epochs: 0, memory_std: 0.02, adapted: true}

tables:
  - name: vipgan-recipe
    title: "VIP-GAN: each row adds one change to the row above"
    note: Every row has the preset's backbone, net sizes and epochs.
    rows:
      - label: The paper's recipe
        set: {components: 0, depth_views: false, balanced: false, memory_std: 0.02, memory_rate: 5e-4, memory_at: first,
              hidden_share: 0, positions: false, view_start: 0, kin_metric: false, kin_pull: 0}
      - label: Whitened features, depth views, balanced losses
        set: {memory_std: 0.02, memory_rate: 5e-4, memory_at: first, hidden_share: 0, positions: false, view_start: 0,
              kin_metric: false, kin_pull: 0}
      - label: A memory from zero, at a large rate
        set: {memory_at: first, hidden_share: 0, positions: false, view_start: 0, kin_metric: false, kin_pull: 0}
      - label: Given at every step, neighbours hidden
        set: {positions: false, view_start: 0, kin_metric: false, kin_pull: 0}
      - {label: View positions, set: {view_start: 0, kin_metric: false, kin_pull: 0}}
      - {label: A start from the views' components, set: {kin_metric: false, kin_pull: 0}}
      - {label: A metric learned from kin, set: {kin_pull: 0}}
      - {label: "A pull towards kin: ours"}
      - {label: Ours through untrained nets, role: control, set: {learning_rate: 0}}
      - {label: The memory before training, role: control, cell: untrained}
      - {label: "Frozen views, mean", role: control, cell: untrained, readout: view_mean}
      - {label: "Frozen views, concatenated", role: control, cell: untrained, readout: view_concatenation}
      - {label: "With labels: adapted views, mean", role: control, labels: "yes", cell: adapted, readout: view_mean}
      - {label: "With labels: ours on adapted views", role: control, labels: "yes", set: {adapted: true}}
    columns:
      - {label: Accuracy, metric: instance_accuracy}
      - {label: mAP, metric: map}
      - {label: Re-ranked mAP, metric: reranked_map}
      - {label: Validation accuracy, metric: val_instance_accuracy}
      - {label: Validation mAP, metric: val_map}
