title: "VIP-GAN, Tables 6 and 7: retrieval on ShapeNetCore55"
trainer: vipgan
data: {shapenet55: demo-extra, modelnet40: demo}

cells:
  untrained: {epochs: 0, memory_std: 0.02}

tables:
  - name: vipgan-table-6
    title: "VIP-GAN Table 6: micro-averaged retrieval"
    note: &lists >-
      The paper does not say how it cut its lists. Ours is as long as the number of test shapes that the SVM puts in the
      query's class, up to 1,000; the order uses no labels. By the contest's definition mAP cannot exceed recall, so the
      paper's own figure probably divides by the hits, and stands under that column.
    rows:
      - {label: Kanezaki, role: published, published: [81.0, 80.1, 79.8, 77.2, 86.5]}
      - {label: Zhou, role: published, published: [78.6, 77.3, 76.7, 72.2, 82.7]}
      - {label: Tatsuma, role: published, published: [76.5, 80.3, 77.2, 74.9, 82.8]}
      - {label: Furuya, role: published, published: [81.8, 68.9, 71.2, 66.3, 76.2]}
      - {label: Thermos, role: published, published: [74.3, 67.7, 69.2, 62.2, 73.2]}
      - {label: Deng, role: published, published: [41.8, 71.7, 47.9, 54.0, 65.4]}
      - {label: Li, role: published, published: [53.5, 25.6, 28.2, 19.9, 33.0]}
      - {label: Mk, role: published, published: [79.3, 21.1, 25.3, 19.2, 27.7]}
      - {label: Su, role: published, published: [77.0, 77.0, 76.4, 73.5, 81.5]}
      - {label: Bai, role: published, published: [70.6, 69.5, 68.9, 64.0, 76.5]}
      - {label: Taco, role: published, published: [70.1, 71.1, 69.9, 67.6, 75.6]}
      - {label: Our, published: [60.0, 80.3, 61.2, "-", 89.4, 83.5]}
      - {label: Our+, extra: modelnet40, published: [60.0, 80.3, 61.2, "-", 89.5, 83.6]}
      - {label: "Frozen views, mean", role: control, cell: untrained, readout: view_mean}
      - {label: "Frozen views, max", role: control, cell: untrained, readout: view_max}
    columns:
      - {label: P, metric: micro_p}
      - {label: R, metric: micro_r}
      - {label: F1, metric: micro_f1}
      - {label: mAP, metric: micro_map}
      - {label: NDCG, metric: micro_ndcg}
      - {label: mAP over hits, metric: micro_map_by_hits}
    claims:
      - {text: More shapes from ModelNet40 help a little., better: [Our+, mAP over hits], than: [[Our, mAP over hits]]}

  - name: vipgan-table-7
    title: "VIP-GAN Table 7: macro-averaged retrieval"
    note: *lists
    rows:
      - {label: Kanezaki, role: published, published: [60.2, 63.9, 59.0, 58.3, 65.6]}
      - {label: Zhou, role: published, published: [59.2, 65.4, 58.1, 57.5, 65.7]}
      - {label: Tatsuma, role: published, published: [51.8, 60.1, 51.9, 49.6, 55.9]}
      - {label: Furuya, role: published, published: [61.8, 53.3, 50.5, 47.7, 56.3]}
      - {label: Thermos, role: published, published: [52.3, 49.4, 48.4, 41.8, 50.2]}
      - {label: Deng, role: published, published: [12.2, 66.7, 16.6, 33.9, 40.4]}
      - {label: Li, role: published, published: [21.9, 40.9, 19.7, 25.5, 37.7]}
      - {label: Mk, role: published, published: [59.8, 28.3, 25.8, 23.2, 33.7]}
      - {label: Su, role: published, published: [57.1, 62.5, 57.5, 56.6, 64.0]}
      - {label: Bai, role: published, published: [44.4, 53.1, 45.4, 44.7, 54.8]}
      - {label: Our, published: [18.9, 81.2, 24.0, "-", 83.7, 69.2]}
      - {label: Our+, extra: modelnet40, published: [18.8, 81.3, 24.0, "-", 84.0, 69.9]}
      - {label: "Frozen views, mean", role: control, cell: untrained, readout: view_mean}
      - {label: "Frozen views, max", role: control, cell: untrained, readout: view_max}
    columns:
      - {label: P, metric: macro_p}
      - {label: R, metric: macro_r}
      - {label: F1, metric: macro_f1}
      - {label: mAP, metric: macro_map}
      - {label: NDCG, metric: macro_ndcg}
      - {label: mAP over hits, metric: macro_map_by_hits}
    claims:
      - {text: More shapes from ModelNet40 help a little., better: [Our+, mAP over hits], than: [[Our, mAP over hits]]}

  - name: vipgan-table-6-accuracy
    title: "VIP-GAN Table 6: classification accuracy"
    rows:
      - {label: Our, method: VIP-GAN, labels: "no", pretraining: VGG19, trained_on_test: "yes", published: [82.97]}
      - {label: Our+, extra: modelnet40, published: [82.51]}
      - {label: "Frozen views, mean", role: control, cell: untrained, readout: view_mean}
      - {label: "Frozen views, max", role: control, cell: untrained, readout: view_max}
    columns:
      - {label: Accuracy, metric: instance_accuracy}
