title: "VIP-GAN, Table 4: retrieval"
trainer: vipgan
data: {modelnet10: demo, modelnet40: demo, shapenet55: demo-extra}

cells:
  untrained: {epochs: 0, memory_std: 0.02}

tables:
  - name: vipgan-table-4
    title: "VIP-GAN Table 4: retrieval mAP"
    metric: map
    rows:
      - {label: GeoImage, role: published, published: [51.30, 74.90]}
      - {label: Pano, role: published, published: [76.81, 84.18]}
      - {label: MVCNN, role: published, published: [79.50, "-"]}
      - {label: GIFT, role: published, published: [81.94, 91.12]}
      - {label: RAMA, role: published, published: [83.45, 87.39]}
      - {label: Trip, role: published, published: [88.00, "-"]}
      - {label: Our, method: VIP-GAN, labels: "no", pretraining: VGG19, trained_on_test: "yes", published: [89.23, 90.69]}
      - label: Our1(SN55)
        method: VIP-GAN, trained on ShapeNet55
        labels: "no"
        pretraining: VGG19
        trained_on_test: "no"
        extra: shapenet55
        set: {mode: unknown}
        published: [87.66, 90.09]
      - label: Our2(+SN55)
        method: VIP-GAN, with ShapeNet55
        labels: "no"
        pretraining: VGG19
        trained_on_test: "yes"
        extra: shapenet55
        published: [88.87, 90.75]
      - {label: "Our, unknown-test", set: {mode: unknown}, note: trained on the training split alone.}
      - {label: The memory before training, role: control, cell: untrained}
      - {label: "Frozen views, mean", role: control, cell: untrained, readout: view_mean}
      - {label: "Frozen views, max", role: control, cell: untrained, readout: view_max}
      - label: Frozen views, concatenated
        role: control
        cell: untrained
        readout: view_concatenation
        note: relies on aligned shapes, as the memory does only with positions.
      - &adapted
        label: "With labels: adapted views, mean"
        role: control
        labels: "yes"
        set: {epochs: 0, memory_std: 0.02, adapted: true}
        readout: view_mean
    columns: &benchmarks
      - {label: MN40, data: modelnet40}
      - {label: MN10, data: modelnet10}
    claims:
      - {text: More shapes from ShapeNet55 help a little on ModelNet10., better: [Our2(+SN55), MN10], than: [[Our, MN10]]}
    figures: [precision-recall]

  - name: vipgan-reranking
    title: "VIP-GAN: retrieval mAP with label-free re-ranking"
    metric: reranked_map
    note: The paper does not re-rank. Every row here is re-ranked in the same way.
    rows:
      - {label: Our}
      - {label: "Our, unknown-test", set: {mode: unknown}}
      - {label: The memory before training, role: control, cell: untrained}
      - {label: "Frozen views, mean", role: control, cell: untrained, readout: view_mean}
      - {label: "Frozen views, concatenated", role: control, cell: untrained, readout: view_concatenation}
      - *adapted
    columns: *benchmarks
