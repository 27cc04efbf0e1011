title: "3D DescriptorNet: synthesis"
trainer: descriptor
data: {modelnet10: demo}
base: {task: synthesis}

tables:
  - name: descriptor-inception
    title: "3D DescriptorNet: sample quality over all categories"
    over: category
    note: >-
      The Inception score pools all categories' samples; the others are means over categories. A judge of 10 classes
      cannot give more than 10, and the published scores are from another, 40-way judge, so they compare only loosely.
      Real test shapes cover themselves by construction.
    rows:
      - {label: 3D ShapeNets, role: published, published: [4.126 ± 0.193]}
      - {label: 3D GAN, role: published, published: [8.658 ± 0.450]}
      - {label: 3D VAE, role: published, published: [11.015 ± 0.420]}
      - {label: 3D DescriptorNet, published: [11.772 ± 0.418, 0.8811]}
      - {label: Real test shapes, role: control, readout: real}
      - {label: Copied training shapes, role: control, readout: copied}
      - {label: Mean shape, role: control, readout: mean_shape}
    columns:
      - {label: Inception score, metric: inception_score}
      - {label: Class probability, metric: class_probability}
      - {label: FID, metric: fid}
      - {label: Coverage, metric: coverage}
      - {label: Near-copies, metric: near_copies}
      - {label: IoU to nearest training shape, metric: nearest_iou}

  - name: descriptor-class-probability
    title: "3D DescriptorNet: softmax class probability"
    metric: class_probability
    rows:
      - {each: category}
      - {label: Avg., over: category}
    columns:
      - label: Ours
        published: {bathtub: 0.8348, bed: 0.9202, chair: 0.9920, desk: 0.8203, dresser: 0.7678, monitor: 0.9473,
                    night_stand: 0.7195, sofa: 0.9480, table: 0.8910, toilet: 0.9701, Avg.: 0.8811}
      - label: 3D GAN
        role: published
        note: the printed average is not the mean of its rows, which is 0.7475.
        published: {bathtub: 0.7017, bed: 0.7775, chair: 0.9700, desk: 0.7936, dresser: 0.7010, monitor: 0.2493,
                    night_stand: 0.6592, sofa: 0.9276, table: 0.8377, toilet: 0.8569, Avg.: 0.7431}
      - label: 3D VAE
        role: published
        note: the printed average is not the mean of its rows, which is 0.6294.
        published: {bathtub: 0.7190, bed: 0.3963, chair: 0.9892, desk: 0.8145, dresser: 0.1049, monitor: 0.8559,
                    night_stand: 0.5426, sofa: 0.3017, table: 0.8751, toilet: 0.6943, Avg.: 0.7006}
      - label: 3D ShapeNets
        role: published
        published: {bathtub: 0.1644, bed: 0.3239, chair: 0.8482, desk: 0.1068, dresser: 0.2166, monitor: 0.2767,
                    night_stand: 0.4969, sofa: 0.4888, table: 0.7902, toilet: 0.8832, Avg.: 0.4596}
    controls:
      - {label: Real test shapes, readout: real}
      - {label: Copied training shapes, readout: copied}
      - {label: Mean shape, readout: mean_shape}
    figures: [samples]

  - name: descriptor-diversity
    title: "3D DescriptorNet: diversity and novelty"
    rows:
      - {each: category}
      - {label: Avg., over: category}
    columns:
      - {label: Coverage, metric: coverage}
      - {label: Near-copies, metric: near_copies}
    controls:
      - {label: Coverage of training shapes, metric: coverage, readout: copied}
      - {label: Near-copies among test shapes, metric: near_copies, readout: real}
