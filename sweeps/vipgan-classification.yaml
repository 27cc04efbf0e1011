title: "VIP-GAN, Table 3: classification"
trainer: vipgan
data: {modelnet10: demo, modelnet40: demo, shapenet55: demo-extra}

cells:
  untrained: {epochs: 0, memory_std: 0.02}

tables:
  - name: vipgan-table-3
    title: "VIP-GAN Table 3: classification accuracy"
    metric: instance_accuracy
    rows:
      - {label: MVCNN, role: published, labels: "yes", published: [90.10, "-"]}
      - {label: MVCNN-Multi, role: published, labels: "yes", published: [91.40, "-"]}
      - {label: ORION, role: published, labels: "yes", published: ["-", 93.80]}
      - {label: 3DDescriptorNet, role: published, labels: "yes", published: ["-", 92.40],
         note: "listed as supervised, though its features are learned without labels."}
      - {label: Pairwise, role: published, labels: "yes", published: [90.70, 92.80]}
      - {label: GIFT, role: published, labels: "yes", published: [89.50, 91.50]}
      - {label: PANORAMA, role: published, labels: "yes", published: [90.70, 91.12]}
      - {label: VoxNet, role: published, labels: "yes", published: ["-", 92.00]}
      - {label: VRN, role: published, labels: "yes", published: [91.33, 93.80]}
      - {label: RotationNet, role: published, labels: "yes", published: [90.65, 93.84]}
      - {label: PointNet++, role: published, labels: "yes", published: [91.90, "-"]}
      - {label: T-L, role: published, labels: "no", published: [74.40, "-"]}
      - {label: LFD, role: published, labels: "no", published: [75.47, 79.90]}
      - {label: Vconv-DAE, role: published, labels: "no", published: [75.50, 80.50]}
      - {label: 3DGAN, role: published, labels: "no", published: [83.30, 91.00]}
      - {label: LGAN, role: published, labels: "no", published: [85.70, 95.30]}
      - {label: LGAN(MN40), role: published, labels: "no", published: [87.27, 92.18]}
      - {label: FNet, role: published, labels: "no", published: [88.40, 94.40]}
      - {label: FNet(MN40), role: published, labels: "no", published: [84.36, 91.85]}
      - {label: Our, method: VIP-GAN, labels: "no", pretraining: VGG19, trained_on_test: "yes", published: [91.98, 94.05]}
      - label: Our1(SN55)
        method: VIP-GAN, trained on ShapeNet55
        labels: "no"
        pretraining: VGG19
        trained_on_test: "no"
        extra: shapenet55
        set: {mode: unknown}
        published: [90.19, 92.18]
      - label: Our2(+SN55)
        method: VIP-GAN, with ShapeNet55
        labels: "no"
        pretraining: VGG19
        trained_on_test: "yes"
        extra: shapenet55
        published: [91.25, 92.84]
      - {label: "Our, unknown-test", set: {mode: unknown}, note: trained on the training split alone.}
      - {label: The memory before training, role: control, cell: untrained}
      - {label: "Frozen views, mean", role: control, cell: untrained, readout: view_mean}
      - {label: "Frozen views, max", role: control, cell: untrained, readout: view_max}
      - label: Frozen views, concatenated
        role: control
        cell: untrained
        readout: view_concatenation
        note: relies on aligned shapes, as the memory does only with positions.
    columns:
      - {label: MN40, data: modelnet40}
      - {label: MN10, data: modelnet10}
    claims:
      - {text: Training on the scored shapes is better than on ShapeNet55 alone., better: [Our, MN10], than: [[Our1(SN55), MN10]]}
    figures: [confusion]
