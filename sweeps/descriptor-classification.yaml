title: "3D DescriptorNet: classification"
trainer: descriptor
data: {modelnet10: demo}
base: {task: features}

tables:
  - name: descriptor-classification
    title: "3D DescriptorNet: classification from unsupervised features"
    note: Logistic regression on the features of the last epoch.
    rows:
      - {label: Geometry Image, role: published, published: [88.4]}
      - {label: PANORAMA-NN, role: published, published: [91.1]}
      - {label: ECC, role: published, published: [90.0]}
      - {label: 3D ShapeNets, role: published, published: [83.5]}
      - {label: DeepPano, role: published, published: [85.5]}
      - {label: SPH, role: published, published: [79.8]}
      - {label: VConv-DAE, role: published, published: [80.5]}
      - {label: 3D-GAN, role: published, published: [91.0]}
      - {label: 3D DescriptorNet, method: 3D DescriptorNet, labels: "no", trained_on_test: "no", published: [92.4]}
      - label: The net before likelihood training
        role: control
        set: {epochs: 0}
        note: with patch_filters, its filters are already taken from the training shapes, without labels.
      - {label: Untrained net, role: control, set: &untrained {epochs: 0, patch_filters: false}}
      - {label: Raw voxels, role: control, set: *untrained, readout: voxels}
    columns:
      - {label: Accuracy, metric: instance_accuracy}
      - {label: Without duplicates, metric: novel_instance_accuracy}
      - {label: Validation, metric: val_instance_accuracy}
    claims:
      - text: Training the energy makes its features useful for classification.
        better: [3D DescriptorNet, Accuracy]
        than: [[The net before likelihood training, Accuracy], [Untrained net, Accuracy]]
        mechanism: [start, patch_filters]
    figures: [confusion]
